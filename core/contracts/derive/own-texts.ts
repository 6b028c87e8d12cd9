/** Where CODEOWNERS gives the owners, the project's instruction files are the text of a contract. */
import type { Excerpt } from "../../../schema/generated/output/context.js";
import { depthOf, parentOf } from "../../base/paths.js";
import { anyFileIn } from "../../formats/codeowners/pattern.js";
import type { Project } from "../../install/disk/project.js";
import { governorsOf } from "../context/governance.js";
import type { NodeSet } from "../context/node-set.js";
import { instructionFoldersOf, isShared } from "../context/own-text-nodes.js";
import { handWrittenAt, ownTextsAt } from "../context/project-paths.js";
import type { Zone } from "../policy/write-policy.js";

export interface OwnTexts {
  readonly read: readonly Excerpt[];
  /** The other instruction files in the folders that the agent works in. */
  readonly mayDiscover: readonly string[];
}

/** `mine` are the agent's among `zones`. It reads the files above the folders where its own rules begin. */
export async function ownTextsOf(
  project: Project,
  nodeSet: NodeSet,
  zones: readonly Zone[],
  mine: readonly Zone[],
): Promise<OwnTexts> {
  const own = new Set(mine);
  const mineIn = (folder: string): Zone[] => governorsOf(zones, anyFileIn(folder)).filter((zone) => own.has(zone));
  const reached = (await instructionFoldersOf(project)).filter((folder) => mineIn(folder).length > 0);
  // A rule such as `api/` may begin in any folder.
  const starts = reached.filter((folder) =>
    mineIn(folder).some((zone) => zone.rule?.closes && !mineIn(parentOf(folder)).includes(zone)),
  );
  const above = handWrittenAt(project, nodeSet, [".", ...mine.map(({ folder }) => folder), ...starts]);
  const read = above.filter(({ file }) => isShared(file)).sort((a, b) => depthOf(a.file) - depthOf(b.file));
  const given = new Set(read.map(({ file }) => file));
  const all = ownTextsAt(project, nodeSet, reached).map(({ path }) => path);
  return { read, mayDiscover: all.filter((file) => isShared(file) && !given.has(file)) };
}
