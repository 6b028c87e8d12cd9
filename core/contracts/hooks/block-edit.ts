import { textAround } from "../../install/disk/found.js";
import { inspect } from "../../install/disk/inspect.js";
import { hasRegion, outputKey, type RegionOutput } from "../../install/disk/output.js";
import type { Project } from "../../install/disk/project.js";
import { outputsOf } from "../../install/disk/wanted-outputs.js";
import { readPrivately } from "../../install/pipeline/scopes.js";
import { changesBlock } from "../policy/block-change.js";
import { knownStates } from "./known-inputs.js";
import { type ToolEdit, textAfterEdit } from "./tool-edit.js";

/** The installed block or member that an edit of one of the project's files would change. */
export async function editedRegion(project: Project, file: string, edit: ToolEdit): Promise<RegionOutput | undefined> {
  const states = await knownStates(project);
  const before = textAround(inspect(project.root), file);
  const after = textAfterEdit(edit, before);
  const { value: personal = [] } = await readPrivately(project, (state) => outputsOf(state.lock, "links"));
  const outputs = [...states.flatMap(({ lock }) => outputsOf(lock, "links")), ...personal];
  const regions = outputs.filter(hasRegion).filter(({ path }) => path === file);
  // While the lock has a conflict, the text of either side will do.
  const kept = new Set(regions.filter((region) => !changesBlock(region, before, after)).map(outputKey));
  return regions.find((region) => !kept.has(outputKey(region)));
}
