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
import { recover } from "../resolve/recover.js";
import type { Shelf } from "../resolve/shelf.js";
import { installedText } from "./installed.js";
import { applyEdits, editsBetween, holds, type LineEdit, mergeEdits, unplaceable } from "./lines.js";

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

function readEdited({ disk }: Survey, { output: file, found }: Difference): string[] {
  if (found.kind === "damaged") throw found.error;
  if (found.kind !== "file") {
    throw unplaceable("it is a link or a folder of your own, not edited text", "put a file in its place");
  }
  const bytes = readFound(disk, file);
  checkSize(file.path, bytes.length, LIMITS.contextFileBytes);
  const text = decodeText(file.path, bytes);
  if (hasConflict(text)) throw unplaceable("it has merge conflict markers", "resolve the conflict first");
  return linesOf(text);
}

/**
 * The edited lines, as an edit of `printed`. A layer may have changed since the install, and a pull may have moved
 * the lock past an ignored copy: taken for a part of the edit, either would be reverted in the source.
 */
export async function editedLines(
  surveyed: Survey,
  shelf: Shelf,
  difference: Difference,
  printed: Buffer,
): Promise<string[]> {
  const { output: file } = difference;
  const edited = readEdited(surveyed, difference);
  const base = await installedText(surveyed, shelf, file, { edited, printed });
  const now = decodeText(file.path, printed);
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
