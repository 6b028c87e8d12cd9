export interface ConflictSides {
  readonly ours: string;
  readonly theirs: string;
}

/** One conflict, from the start of its first marker line to the end of its last. */
export interface ConflictHunk {
  readonly start: number;
  readonly end: number;
}

interface Line extends ConflictHunk {
  readonly text: string;
  /** A marker belongs to the part that it begins, and the last one to `end`. */
  readonly part: "both" | "ours" | "base" | "theirs" | "end";
  readonly isMarker: boolean;
}

export function hasConflict(text: string): boolean {
  return text.includes("<<<<<<<") && /^<{7}(?: |\r?$)/m.test(text);
}

function partAfter(part: Line["part"], line: string): Line["part"] {
  const marker = /^(?:<{7}|\|{7}|={7}|>{7})(?=\s|$)/.exec(line)?.[0][0];
  if (marker === "<" && part === "both") return "ours";
  if (marker === "|" && part === "ours") return "base";
  if (marker === "=" && (part === "ours" || part === "base")) return "theirs";
  return marker === ">" && part === "theirs" ? "end" : part;
}

function linesOf(whole: string): Line[] {
  const lines: Line[] = [];
  for (const text of whole.split(/(?<=\n)/)) {
    const { part: last = "both", end: start = 0 } = lines.at(-1) ?? {};
    const before = last === "end" ? "both" : last;
    const part = partAfter(before, text);
    lines.push({ text, part, isMarker: part !== before, start, end: start + text.length });
  }
  return lines;
}

function textIn(lines: readonly Line[], ...parts: Line["part"][]): string {
  return lines.flatMap(({ text, part, isMarker }) => (parts.includes(part) && !isMarker ? text : [])).join("");
}

/** The two texts that git's conflict markers interleave, in the `merge` and `diff3` styles alike. */
export function splitConflict(text: string): ConflictSides {
  const lines = linesOf(text);
  return { ours: textIn(lines, "both", "ours"), theirs: textIn(lines, "both", "theirs") };
}

/** What the `diff3` style shows of the common ancestor. It belongs to neither side. */
export const ancestorText = (text: string): string => textIn(linesOf(text), "base");

export function findConflictHunks(text: string): ConflictHunk[] {
  const hunks: ConflictHunk[] = [];
  let start = 0;
  for (const line of linesOf(text)) {
    if (line.isMarker && line.part === "ours") start = line.start;
    if (line.part === "end") hunks.push({ start, end: line.end });
  }
  return hunks;
}
