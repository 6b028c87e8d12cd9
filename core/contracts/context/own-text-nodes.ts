/** Where CODEOWNERS gives the owners, the text is in the project's instruction files, so a search covers those. */
import { memoizeOn } from "../../base/memoize.js";
import { nameOf } from "../../base/paths.js";
import type { Project } from "../../install/disk/project.js";
import { trackedFiles } from "../../sources/git/checkout.js";
import { asInstructionFile, PERSONAL_NAMES } from "../../tools/instruction-names.js";
import { withAddedNodes } from "./added-nodes.js";
import type { NodeSet } from "./node-set.js";
import { handWrittenAt } from "./project-paths.js";

export const instructionFoldersOf = memoizeOn(async ({ checkout }: Project): Promise<string[]> => {
  const files = checkout ? await trackedFiles(checkout) : [];
  return [...new Set(files.flatMap((file) => asInstructionFile(file)?.folder ?? []))];
});

/** A personal file is in one clone only, and is meant for one tool. */
export const isShared = (file: string): boolean => !PERSONAL_NAMES.includes(nameOf(file));

/** Adds a node for each of them, but for the files in `given`. */
export async function withOwnTextNodes(nodeSet: NodeSet, given: readonly string[] = []): Promise<NodeSet> {
  const project = nodeSet.codeowners && nodeSet.installed?.projectState.project;
  if (!project) return nodeSet;
  const excerpts = handWrittenAt(project, nodeSet, await instructionFoldersOf(project));
  const added = excerpts.filter(({ file }) => isShared(file) && !given.includes(file));
  return withAddedNodes(
    nodeSet,
    added.map((excerpt) => ({ ...excerpt, owners: [] })),
  );
}
