/** Where CODEOWNERS gives the owners, the text is in the project's instruction files, so a search covers those. */
import type { Excerpt } from "../../../schema/generated/output/context.js";
import { memoizeOn } from "../../base/memoize.js";
import { nameOf } from "../../base/paths.js";
import type { Project } from "../../install/disk/project.js";
import { trackedFiles } from "../../sources/git/checkout.js";
import { asInstructionFile, PERSONAL_NAMES } from "../../tools/instruction-names.js";
import { withAddedNodes } from "./added-nodes.js";
import { type ContextNode, isRuleNode, type NodeSet } from "./node-set.js";
import { handWrittenAt } from "./project-paths.js";

export const instructionFoldersOf = memoizeOn(async ({ checkout }: Project): Promise<string[]> => {
  const files = checkout ? await trackedFiles(checkout) : [];
  return [...new Set(files.flatMap((file) => asInstructionFile(file)?.folder ?? []))];
});

/** A personal file is in one clone only, and is meant for one tool. */
export const isShared = (file: string): boolean => !PERSONAL_NAMES.includes(nameOf(file));

/** The text of a rule is that of the instruction files above its paths. Any other node has its own, and gets none. */
export function ruleTextsOf(project: Project, nodeSet: NodeSet, node: ContextNode): Excerpt[] {
  if (!isRuleNode(node)) return [];
  return handWrittenAt(
    project,
    nodeSet,
    nodeSet.governors.flatMap((one) => (one.node === node.id ? one.folder : [])),
  );
}

/** Adds a node for each instruction file, but for the files in `given`. */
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
