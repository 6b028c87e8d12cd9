/** Edits as changes to single lines, so that those made in several places can be laid over one file. */
import { diffArrays } from "diff";
import { ContextsError } from "../../base/error.js";

/** The lines `start` to `end` of the old text became the lines `from` to `to` of the new. */
export interface Hunk {
  readonly start: number;
  readonly end: number;
  readonly from: number;
  readonly to: number;
}

export interface LineEdit {
  /** An insertion goes before its line. */
  readonly action: "insert" | "replace";
  readonly line: number;
  readonly lines: readonly string[];
}

/** Why an edit cannot be placed. */
export function unplaceable(cause: string, hint: string): ContextsError {
  return new ContextsError("unplaceable", cause, { hint });
}

export function hunksBetween(before: readonly string[], after: readonly string[]): Hunk[] {
  const hunks: Hunk[] = [];
  let [end, to] = [0, 0];
  for (const { added, removed, count } of diffArrays([...before], [...after])) {
    const isChange = added || removed;
    const { start, from } = (isChange && hunks.at(-1)?.end === end && hunks.pop()) || { start: end, from: to };
    if (!added) end += count;
    if (!removed) to += count;
    if (isChange) hunks.push({ start, end, from, to });
  }
  return hunks;
}

/** `place` gives the index in the file of a line of the old text. */
export function toLineEdits(
  hunks: readonly Hunk[],
  after: readonly string[],
  place: (line: number) => number = (line) => line,
): LineEdit[] {
  return hunks.flatMap(({ start, end, from, to }) => {
    const added = after.slice(from, to);
    const replaced = Array.from(
      { length: end - start },
      (_, index): LineEdit => ({ action: "replace", line: place(start + index), lines: added.slice(index, index + 1) }),
    );
    const lines = added.slice(end - start);
    if (lines.length === 0) return replaced;
    return [...replaced, { action: "insert", line: end > 0 ? place(end - 1) + 1 : place(0), lines }];
  });
}

export function editsBetween(before: readonly string[], after: readonly string[]): LineEdit[] {
  return toLineEdits(hunksBetween(before, after), after);
}

export const holds = (outer: readonly string[], inner: readonly string[]): boolean =>
  `\n${outer.join("\n")}\n`.includes(`\n${inner.join("\n")}\n`);

const keyOf = ({ action, line }: Omit<LineEdit, "lines">): string => `${action} ${line}`;

/** The same change counts once, and additions at one place follow each other. `clash` is for a line changed in two ways. */
export function mergeEdits<Edit extends LineEdit>(
  edits: readonly Edit[],
  clash: (first: Edit, second: Edit) => Error,
): Edit[] {
  const merged = new Map<string, Edit>();
  for (const edit of edits) {
    const first = merged.get(keyOf(edit));
    if (!first) merged.set(keyOf(edit), edit);
    else if (edit.action === "replace") {
      if (first.lines[0] !== edit.lines[0]) throw clash(first, edit);
    } else if (holds(edit.lines, first.lines)) merged.set(keyOf(edit), edit);
    else if (!holds(first.lines, edit.lines)) {
      merged.set(keyOf(edit), { ...first, lines: [...first.lines, ...edit.lines] });
    }
  }
  return [...merged.values()];
}

/** Untouched lines keep their bytes, the BOM stays, and new lines end as their neighbours do. */
export function applyLineEdits(file: string, edits: readonly LineEdit[]): string {
  const byKey = new Map(edits.map((edit) => [keyOf(edit), edit.lines]));
  const mark = file.startsWith("\ufeff") ? "\ufeff" : "";
  const old = file.slice(mark.length).match(/[^\n]*\n|[^\n]+/g) ?? [];
  const written: string[] = [];
  let ending = "\n";
  for (let line = 0; line <= old.length; line++) {
    const own = old[line];
    ending = /\r?\n$/.exec(own ?? "")?.[0] ?? ending;
    const [inserted = [], replacement] = (["insert", "replace"] as const).map((action) =>
      byKey.get(keyOf({ action, line })),
    );
    if (inserted.length > 0 && written.at(-1)?.endsWith("\n") === false) written.push(ending);
    for (const added of [...inserted, ...(replacement ?? [])]) written.push(added + ending);
    if (own !== undefined && !replacement) written.push(own);
  }
  return mark + written.join("");
}
