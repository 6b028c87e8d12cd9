/** The text that a tool call would leave in a file. */

export interface TextReplacement {
  readonly from: string;
  readonly to: string;
  readonly isGlobal: boolean;
}

export type ToolEdit =
  | { readonly kind: "delete" }
  | { readonly kind: "content"; readonly text: string }
  | { readonly kind: "replacements"; readonly replacements: readonly TextReplacement[] }
  | { readonly kind: "insertion"; readonly afterLine: number; readonly text: string }
  /** The lines under one `*** Update File:` of a patch. */
  | { readonly kind: "patch"; readonly lines: readonly string[] };

interface Hunk {
  /** A line that comes somewhere before the hunk. */
  readonly anchor: string;
  readonly from: string[];
  readonly to: string[];
}

const withLf = (text: string): string => text.replaceAll("\r\n", "\n");

function replaced(text: string, { from, to, isGlobal }: TextReplacement): string {
  return isGlobal ? text.replaceAll(withLf(from), () => to) : text.replace(withLf(from), () => to);
}

function hunksOf(lines: readonly string[]): Hunk[] {
  const hunks: Hunk[] = [{ anchor: "", from: [], to: [] }];
  const end = lines.findIndex((line) => line.startsWith("*** End Patch"));
  for (const line of lines.slice(1, end < 0 ? undefined : end)) {
    const [hunk, sign] = [hunks.at(-1) as Hunk, line[0] ?? " "];
    if (sign === "@") hunks.push({ anchor: line.slice(2).trim(), from: [], to: [] });
    if (sign === " " || sign === "-") hunk.from.push(line.slice(1));
    if (sign === " " || sign === "+") hunk.to.push(line.slice(1));
  }
  return hunks;
}

/** Like Codex, it looks for each hunk after the one before, and appends one that has no lines to look for. */
function patched(text: string, hunks: readonly Hunk[]): string {
  const lines = text.replace(/\n$/, "").split("\n");
  let start = 0;
  const find = (wanted: readonly string[]): number =>
    lines.findIndex((_, at) => at >= start && wanted.every((line, nth) => lines[at + nth]?.trim() === line.trim()));
  for (const { anchor, from, to } of hunks) {
    if (anchor) start = find([anchor]) + 1;
    const at = from.length > 0 ? find(from) : lines.length;
    if (at < 0) continue;
    lines.splice(at, from.length, ...to);
    if (from.length > 0) start = at + to.length;
  }
  return `${lines.join("\n")}\n`;
}

/** A part of the edit that matches nothing changes nothing, since the tool will refuse it. */
export function textAfterEdit(edit: ToolEdit, text: string): string {
  if (edit.kind === "delete") return "";
  if (edit.kind === "content") return edit.text;
  if (edit.kind === "insertion") return withLf(text).split("\n").toSpliced(edit.afterLine, 0, edit.text).join("\n");
  if (edit.kind === "patch") return patched(withLf(text), hunksOf(edit.lines));
  return edit.replacements.reduce(replaced, withLf(text));
}
