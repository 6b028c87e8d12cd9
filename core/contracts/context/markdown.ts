import type { Excerpt, Reference } from "../../../schema/generated/output/context.js";
import { indexLine, withDistinctTitles } from "../../install/render/node.js";

export const LONGEST_INDEX = 30;

export function indexOf(references: readonly Reference[]): string[] {
  const lines = withDistinctTitles(references.slice(0, LONGEST_INDEX), ({ file }) => file).map(
    (reference) => `${indexLine(reference, reference.file)} (${reference.tokens} tokens)`,
  );
  const more = references.length - lines.length;
  return more > 0
    ? [...lines, `- ${more} more: find them with \`contexts context --query\` or \`contexts tree\``]
    : lines;
}

/** A selection as an agent reads it. */
export function contextMarkdown(nodes: readonly Excerpt[], omitted: readonly Reference[]): string {
  const index =
    omitted.length > 0 ? [`# Left out\n\nOpen these when the task needs them:\n\n${indexOf(omitted).join("\n")}`] : [];
  return [...nodes.map(({ text }) => text), ...index].join("\n\n");
}
