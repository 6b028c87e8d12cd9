import { textAround } from "../../install/disk/found.js";
import { hasRegion, type RegionOutput } from "../../install/disk/output.js";
import type { Project } from "../../install/disk/project.js";
import { readProjectState } from "../../install/disk/project-state.js";
import { outputsOf } from "../../install/disk/wanted-outputs.js";
import { readPrivately } from "../../install/pipeline/scopes.js";
import { changesBlock } from "../policy/block-change.js";
import { type ToolEdit, textAfterEdit } from "./tool-edit.js";

/** The installed block or member that an edit of one of the project's files would change. */
export async function editedRegion(project: Project, file: string, edit: ToolEdit): Promise<RegionOutput | undefined> {
  const { disk, lock } = readProjectState(project);
  const before = textAround(disk, file);
  const after = textAfterEdit(edit, before);
  const { value: personal = [] } = await readPrivately(project, (state) => outputsOf(state.lock, "links"));
  return [...outputsOf(lock, "links"), ...personal]
    .filter(hasRegion)
    .find((output) => output.path === file && changesBlock(output, before, after));
}
