import { textAround } from "../../install/disk/found.js";
import { hasRegion } from "../../install/disk/output.js";
import type { Project } from "../../install/disk/project.js";
import { readProjectState } from "../../install/disk/project-state.js";
import { outputsOf } from "../../install/disk/wanted-outputs.js";
import { changesBlock } from "../policy/block-change.js";
import { type ToolEdit, textAfterEdit } from "./tool-edit.js";

/** Whether an edit of one of the project's files would change the installed block in it. */
export function editsBlock(project: Project, file: string, edit: ToolEdit): boolean {
  const { disk, lock } = readProjectState(project);
  const before = textAround(disk, file);
  const after = textAfterEdit(edit, before);
  return outputsOf(lock, "links")
    .filter(hasRegion)
    .some((output) => output.path === file && changesBlock(output, before, after));
}
