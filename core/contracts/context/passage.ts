/** A text as it is printed for an agent: under the name of its file, with links that open from the project's root. */
import { estimateTokenCount } from "tokenx";
import { nameOf } from "../../base/paths.js";
import { encodeDestination } from "../../formats/markdown/destination.js";
import type { TreeNode } from "../../formats/tree/tree.js";
import { nodeBody, ownersLine } from "../../install/render/node.js";
import { rewriteLinks, scanText } from "../../install/render/references.js";

/** The files that a text's links may lead to, and where each lies in the project. */
export interface LinkTargets {
  readonly has: (path: string) => boolean;
  readonly projectPathOf: (path: string) => string;
}

/** Told without the disk, so that every clone gives the same text. A mention such as `@alice` has no extension. */
export const looksLikeFile = (path: string): boolean => nameOf(path).includes(".");

export function countTokens(text: string): number {
  return estimateTokenCount(text);
}

export function passage(path: string, text: string, place: LinkTargets): string {
  const body = rewriteLinks(scanText(place, path, text), ".", place.projectPathOf).trimEnd();
  return `<!-- file:${encodeDestination(place.projectPathOf(path))} -->\n${body}`;
}

export function nodePassage(node: TreeNode, body: string, place: LinkTargets): string {
  const parts = [nodeBody(node, body), ownersLine(node)];
  return passage(node.path, parts.filter((part) => part !== undefined).join("\n\n"), place);
}
