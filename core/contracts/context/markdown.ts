import type { Excerpt, Reference } from "../../../schema/generated/output/context.js";
import { indexLine, withDistinctTitles } from "../../install/render/node.js";

export const MAX_INDEX_LINES = 30;

export function indexLines(references: readonly Reference[]): string[] {
  const shown = withDistinctTitles(references.slice(0, MAX_INDEX_LINES), ({ file }) => file);
  const lines = shown.map((reference) => `${indexLine(reference, reference.file)} (${reference.tokens} tokens)`);
  const more = references.length - lines.length;
  if (more > 0) lines.push(`- ${more} more: find them with \`contexts context --query\` or \`contexts tree\``);
  return lines;
}

/** A selection as an agent reads it. */
export function contextMarkdown(nodes: readonly Excerpt[], omitted: readonly Reference[]): string {
  const index =
    omitted.length > 0
      ? [`# Left out\n\nOpen these when the task needs them:\n\n${indexLines(omitted).join("\n")}`]
      : [];
  return [...nodes.map(({ text }) => text), ...index].join("\n\n");
}
