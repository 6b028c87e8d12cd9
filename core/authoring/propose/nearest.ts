/** Which of a file's renderings an edit was made in, and whether it would undo what has changed since another. */
import { splitLines } from "../../install/render/parts.js";
import { editsBetween, hunksBetween } from "./line-edits.js";

export interface Rendered {
  readonly text: string;
  /** The edited texts that commits hold in its place. */
  readonly edits: readonly string[];
}

const hasWords = (line: string): boolean => /[\p{L}\p{N}]/u.test(line);

function changesBetween(text: string, edited: readonly string[]): string[] {
  return editsBetween(splitLines(text), edited).flatMap(({ action, line, lines }) =>
    lines.length === 0 ? `${action} ${line}` : lines.filter(hasWords),
  );
}

/** Whether a commit shows that some of this edit was made in that rendering. */
function wasEditedIn({ text, edits }: Rendered, edited: readonly string[]): boolean {
  const changes = new Set(changesBetween(text, edited));
  return edits.some((committed) => changesBetween(text, splitLines(committed)).some((change) => changes.has(change)));
}

function distanceTo({ text }: Rendered, edited: readonly string[]): number {
  return editsBetween(splitLines(text), edited).reduce((sum, { lines }) => sum + Math.max(lines.length, 1), 0);
}

/** All that are fewest lines away, in their order. The oldest in which a commit shows the edit goes first. */
export function nearestOf(renderings: readonly Rendered[], edited: readonly string[]): Rendered[] {
  const distances = renderings.map((rendered) => distanceTo(rendered, edited));
  const nearest = renderings.filter((_, index) => distances[index] === Math.min(...distances));
  const origin = nearest.findLast((rendered) => wasEditedIn(rendered, edited));
  return origin ? [...new Set([origin, ...nearest])] : nearest;
}

/** The share of a line's words that another line has too. */
function likeness(line: string, other: string): number {
  const [words, kept] = [line.trim().split(/\s+/), new Set(other.split(/\s+/))];
  return words.filter((word) => kept.has(word)).length / words.length;
}

/**
 * A line of `now` that `edited` may lack only because someone kept the `older` side of a conflict. It is no such line
 * if what has taken its place reads as an edit of it.
 */
function overwrittenLine(older: Rendered, now: readonly string[], edited: readonly string[]): string | undefined {
  const old = splitLines(older.text);
  const [dropped, committed] = [old.filter((line) => !now.includes(line)), new Set(older.edits.flatMap(splitLines))];
  const isEditOf = (line: string, typed: string): boolean =>
    !committed.has(typed) &&
    likeness(line, typed) >= 0.5 &&
    dropped.every((former) => likeness(typed, former) <= likeness(typed, line));
  return hunksBetween(now, edited).flatMap(({ start, end, from, to }) => {
    const typed = edited.slice(from, to).filter(hasWords);
    if (typed.length === 0 && !wasEditedIn(older, edited)) return [];
    const lost = now
      .slice(start, end)
      .filter((line) => hasWords(line) && !old.includes(line) && !edited.includes(line));
    return lost.filter((line) => !typed.some((one) => isEditOf(line, one)));
  })[0];
}

/**
 * Git merges some lines and leaves others to a person, so a file can mix two renderings, and be nearest to the newer.
 * This is a line in which `edited` goes back from `now` to one of `others`. The `likely` ones are checked more strictly.
 */
export function revertedLine(
  now: readonly string[],
  edited: readonly string[],
  others: readonly Rendered[],
  likely: readonly Rendered[],
): string | undefined {
  const [present, older] = [new Set(now), new Set(others.flatMap(({ text }) => splitLines(text)))];
  const returned = edited.find((line) => hasWords(line) && !present.has(line) && older.has(line));
  const candidates = others.filter((rendered) => likely.includes(rendered) || wasEditedIn(rendered, edited));
  return returned ?? candidates.flatMap((rendered) => overwrittenLine(rendered, now, edited) ?? [])[0];
}
