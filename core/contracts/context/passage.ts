/** A text as it is printed for an agent: under the name of its file, with links that open from the project's root. */

import { estimateTokenCount } from "tokenx";
import type { Excerpt } from "../../../schema/generated/output/context.js";
import { nameOf } from "../../base/paths.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import { encodeDestination } from "../../formats/markdown/destination.js";
import type { TreeNode } from "../../formats/tree/tree.js";
import type { OwnText } from "../../install/disk/own-text-reader.js";
import { nodeBody, ownersLine } from "../../install/render/node.js";
import { rewriteLinks, scanText } from "../../install/render/references.js";

/** The files that a text's links may lead to, and where each lies in the project. */
export interface LinkTargets {
  readonly has: (path: string) => boolean;
  readonly projectPathOf: (path: string) => string;
}

/** The disk is not asked, so that every clone gives the same text. A mention such as `@alice` has no extension. */
export const looksLikeFile = (path: string): boolean => nameOf(path).includes(".");

export const countTokens = (text: string): number => estimateTokenCount(text);

export function passage(path: string, text: string, targets: LinkTargets): string {
  const body = rewriteLinks(scanText(targets, path, text), ".", targets.projectPathOf).trimEnd();
  return `<!-- file:${encodeDestination(targets.projectPathOf(path))} -->\n${body}`;
}

export function nodePassage(node: TreeNode, body: string, targets: LinkTargets): string {
  const parts = [nodeBody(node, body), ownersLine(node)];
  return passage(node.path, parts.filter((part) => part !== undefined).join("\n\n"), targets);
}

export function toOwnExcerpt({ path, text: written }: OwnText): Excerpt {
  const text = passage(path, written, { has: looksLikeFile, projectPathOf: (other) => other });
  return { source: LOCAL, path, file: path, title: path, reason: "hand-written", tokens: countTokens(text), text };
}
