/** The list items that a spec has under a heading such as "Acceptance criteria". */
import { oneLine } from "../../base/one-line.js";
import { findMarkdownBlocks, type MarkdownBlock } from "../../formats/markdown/blocks.js";

const TITLE =
  /^[^\p{L}]*(?:(?:success|acceptance) criteri(?:a|on)|definition of done|done when)(?:\s*\(.*\))?[^\p{L}]*$/iu;
const ITEM = /^([ \t>]*)(?:[*+-]|\d+[.)])[ \t]+$/;
const CHECKBOX = /^\[[ xX]?\](?:\s+|$)/;
/** A line such as `**Success criteria:**` serves as a heading below all real ones. */
const LABEL = 7;

function levelOf(text: string, { end }: MarkdownBlock, marker: string): number {
  return /#+/.exec(marker)?.[0].length ?? (/^\s*=/.test(text.slice(end, end + 8)) ? 1 : 2);
}

/** What is nested in an item is part of it. */
export function criteriaIn(text: string): string[] {
  const criteria: string[][] = [];
  let section: number | undefined;
  let item: { indent: number; parts: string[] } | undefined;
  for (const block of findMarkdownBlocks(text)) {
    if (block.kind !== "heading" && block.kind !== "paragraph") continue;
    const marker = text.slice(text.slice(0, block.start).lastIndexOf("\n") + 1, block.start);
    const words = oneLine(text.slice(block.start, block.end));
    const bullet = ITEM.exec(marker)?.[1];
    if (block.kind === "heading" || (marker === "" && (section === LABEL || TITLE.test(words)))) {
      const level = block.kind === "heading" ? levelOf(text, block, marker) : LABEL;
      if (section === undefined || level <= section) section = TITLE.test(words) ? level : undefined;
      item = undefined;
    } else if (item && (bullet ?? marker).length > item.indent + 1) {
      item.parts.push(words.replace(CHECKBOX, ""));
    } else if (section !== undefined && bullet !== undefined) {
      item = { indent: bullet.length, parts: [words.replace(CHECKBOX, "")] };
      criteria.push(item.parts);
    } else item = undefined;
  }
  const joined = criteria.map((parts) => parts.reduce((all, part) => `${all}${/[.:;]$/.test(all) ? "" : ";"} ${part}`));
  return [...new Set(joined.filter(Boolean))];
}
