/** Our blocks among the lines of a CODEOWNERS file. Each tree or project of a repo has its own, named by its folder. */
import { findBlocks } from "../../base/block.js";
import { lineAt } from "../../base/error.js";
import { mention, type OwnerRule } from "../../formats/codeowners/rules.js";

export interface CodeownersEntry {
  readonly pattern: string;
  readonly owners: readonly string[];
}

const BEGIN = "# BEGIN contexts codeowners";
const END = "# END contexts codeowners";
const FIRST_TREE_HEADER = "# Auto-generated from Context Tree. Do not edit manually.";
const FIRST_TREE_COLUMN = 50;

const marker = (sign: string, folder: string): string => (folder === "." ? sign : `${sign} (${folder})`);

export function formatCodeownersBlock(folder: string, remark: string, entries: readonly CodeownersEntry[]): string[] {
  if (entries.length === 0) return [];
  const lines = entries.map(({ pattern, owners }) => [pattern, ...owners.map(mention)].join(" "));
  return [marker(BEGIN, folder), `# ${remark}`, ...lines, marker(END, folder)];
}

/** The hand-written lines, and where our first block stood among them. */
export function withoutBlocks(file: string, all: readonly string[], folder: string): [string[], number] {
  // CODEOWNERS takes no notice of indentation.
  const text = all.map((line) => `${line.trim()}\n`).join("");
  const blocks = findBlocks(file, text, { begin: marker(BEGIN, folder), end: marker(END, folder) });
  const spans = blocks.map(({ start, end }) => ({ from: lineAt(text, start) - 1, to: lineAt(text, end) - 1 }));
  const lines = all.filter((_, index) => !spans.some(({ from, to }) => from <= index && index < to));
  return [lines, spans[0]?.from ?? 0];
}

/** first-tree pads each pattern to one column, which tells its lines from those that people added in spite of it. */
function isFirstTreeLine(line: string): boolean {
  const owners = line.indexOf(" @");
  const pattern = line.slice(0, Math.max(owners, 0)).trimEnd();
  return /^\/(?:\*|[^.*][^*]*(?:\/|\.md))$/.test(pattern) && owners === Math.max(pattern.length, FIRST_TREE_COLUMN);
}

/** `undefined` if first-tree did not write the file. */
export function withoutFirstTree(lines: readonly string[]): string[] | undefined {
  if (lines[0]?.trim() !== FIRST_TREE_HEADER) return undefined;
  const kept = lines.slice(1).filter((line) => !isFirstTreeLine(line));
  return kept[0] === "" ? kept.slice(1) : kept;
}

/** The first place after a rule that is not inside the block of another tree. */
export function offsetAfter(lines: readonly string[], rule: OwnerRule | undefined): number {
  if (!rule) return 0;
  const next = lines.findIndex((line, index) => index > rule.index && (line.startsWith(BEGIN) || line.startsWith(END)));
  return (lines[next]?.startsWith(END) ? next : rule.index) + 1;
}
