/** Finds the installed files that someone edited, and what each edit would be to the file as it renders now. */
import { hasConflict } from "../base/conflict.js";
import { checkSize, LIMITS } from "../base/limits.js";
import { decodeText } from "../base/text.js";
import type { Difference } from "../disk/compare.js";
import { readFound } from "../disk/found.js";
import { readJournalCache } from "../disk/journal.js";
import type { Output } from "../disk/output.js";
import { checkCaches, compareWithLock, type Survey } from "../disk/survey.js";
import { linesOf } from "../render/parts.js";
import { findAdditions } from "../resolve/additions.js";
import { recover } from "../resolve/recover.js";
import type { Shelf } from "../resolve/shelf.js";
import { installedTexts } from "./installed.js";
import { applyEdits, editsBetween, holds, type LineEdit, mergeEdits, unplaceable } from "./lines.js";
import { nearestOf, type Rendered, revertedLine } from "./nearest.js";
import { withoutOwnText } from "./own-text.js";

/** With `leaving`, a file that someone put among ours. */
export async function findEdited(surveyed: Survey, shelf: Shelf): Promise<Difference[]> {
  const { disk, lock } = surveyed;
  const caches = new Map<string, readonly Output[]>();
  for (const name of checkCaches(surveyed).wrong) {
    const listed = readJournalCache(disk, name, lock.sources.get(name)?.digest ?? "");
    const recovered = listed.length > 0 ? undefined : await recover(surveyed, shelf, { files: [], caches: [name] });
    caches.set(name, recovered?.caches.get(name) ?? listed);
  }
  const differences = await compareWithLock(surveyed, caches);
  return differences.filter(({ owner, output }) => owner === "user" && output.role !== "setting");
}

function readEdited(surveyed: Survey, { output: file, found }: Difference, printed: Buffer): string {
  if (found.kind === "damaged") throw found.error;
  if (found.kind !== "file") {
    throw unplaceable("it is a link or a folder of your own, not edited text", "put a file in its place");
  }
  const bytes = readFound(surveyed.disk, file);
  checkSize(file.path, bytes.length, LIMITS.contextFileBytes);
  const text = decodeText(file.path, bytes);
  if (hasConflict(text)) throw unplaceable("it has merge conflict markers", "resolve the conflict first");
  return withoutOwnText(surveyed, file, text, printed);
}

/** The edit that was made in `base`, as one of `now`. */
function carriedOver(base: string, edited: readonly string[], now: string): readonly string[] {
  if (base === now) return edited;
  const edits = editsBetween(linesOf(base), edited);
  const since = editsBetween(linesOf(base), linesOf(now));
  // A run that stopped half way has put the addition into its layer, perhaps above a node's generated lines.
  const wordsOf = ({ lines }: LineEdit): string[] => lines.filter((line) => line.trim() !== "");
  const isThere = (edit: LineEdit): boolean =>
    edit.action === "insert" &&
    since.some((other) => other.action === "insert" && holds(wordsOf(other), wordsOf(edit)));
  const merged = mergeEdits([...since, ...edits.filter((edit) => !isThere(edit))], ({ line }) =>
    unplaceable(
      `line ${line + 1} was edited here, and has changed in its layer too`,
      "undo one of the two, or make them the same",
    ),
  );
  return linesOf(applyEdits(base, merged));
}

export interface Edited {
  /** As an edit of the file as it renders now. */
  readonly lines: readonly string[];
  /** Whether it was made in an older text. */
  readonly isOutdated: boolean;
  /** Whether text was only added before or after a whole file of ours, as frameworks do too. */
  readonly isAddedAround: boolean;
}

const REVERTING =
  "set it aside with `contexts install --force`, and make your edit again;\nto undo a change on purpose, edit the source itself";

/**
 * A layer may have changed since the install, and git may have left an older text in the file: taken for a part of
 * the edit, either would be reverted in the source. `printed` is the file as it renders now.
 */
export async function readEdit(
  surveyed: Survey,
  shelf: Shelf,
  difference: Difference,
  printed: Buffer,
): Promise<Edited> {
  const { output: file } = difference;
  const [text, now] = [readEdited(surveyed, difference, printed), decodeText(file.path, printed)];
  const renderings = await installedTexts(surveyed, shelf, file, printed);
  const nearest = nearestOf(renderings, linesOf(text));
  const { text: base } = nearest[0] as Rendered;
  if (base !== now && editsBetween(linesOf(base), linesOf(text)).length === 0) {
    throw unplaceable("it holds an older version of its text, and no edit", REVERTING);
  }
  const lines = carriedOver(base, linesOf(text), now);
  const others = renderings.filter((other) => other.text !== now);
  const reverted = revertedLine(linesOf(now), lines, others, [...nearest, ...others.slice(0, 1)]);
  if (reverted !== undefined) {
    throw unplaceable(`at "${reverted}", an edit cannot be told from an older version of the text`, REVERTING);
  }
  const isWhole = file.target !== undefined && file.kind !== "block";
  return { lines, isOutdated: base !== now, isAddedAround: isWhole && findAdditions(text, base) !== undefined };
}
