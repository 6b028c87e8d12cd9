import { changesBlock } from "../contract/block-change.js";
import { textAround } from "../disk/found.js";
import { hasRegion } from "../disk/output.js";
import { outputsOf } from "../disk/outputs.js";
import type { Project } from "../disk/project.js";
import { survey } from "../disk/survey.js";
import { type Edit, textAfter } from "./edit.js";

/** Whether an edit of a file that is the project's would change our part of it. */
export function editsBlock(project: Project, file: string, edit: Edit): boolean {
  const { disk, lock } = survey(project);
  const before = textAround(disk, file);
  const after = textAfter(edit, before);
  return outputsOf(lock, "links")
    .filter(hasRegion)
    .some((output) => output.path === file && changesBlock(output, before, after));
}
