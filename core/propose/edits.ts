/** Finds the installed files that someone edited, and what each edit would be to the file as it renders now. */
import { hasConflict } from "../base/conflict.js";
import { ContextsError } from "../base/error.js";
import { sha256 } from "../base/hash.js";
import { checkSize, LIMITS } from "../base/limits.js";
import { decodeText } from "../base/text.js";
import type { Difference } from "../disk/compare.js";
import { readFound } from "../disk/found.js";
import { readJournal, readJournalCache } from "../disk/journal.js";
import type { Output } from "../disk/output.js";
import { outputsOf } from "../disk/outputs.js";
import { checkCaches, compareWithLock, type Survey } from "../disk/survey.js";
import type { Lock } from "../lock/lock.js";
import { linesOf } from "../render/parts.js";
import { recover } from "../resolve/recover.js";
import type { Shelf } from "../resolve/shelf.js";
import { applyEdits, holds, hunksBetween, type LineEdit, mergeEdits, toLineEdits, unplaceable } from "./lines.js";
import { originalOf } from "./press.js";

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

/** What a lock installed in the place of `file`, if that can still be had. */
async function installedBy(lock: Lock, surveyed: Survey, shelf: Shelf, file: Output): Promise<Buffer | undefined> {
  const isSame = ({ target, path }: Output): boolean => (file.target ? target === file.target : path === file.path);
  const files = outputsOf(lock, "copies").filter(isSame).slice(0, 1);
  const cached = [...lock.sources.keys()].filter(
    (name) => file.role === "cached" && name === originalOf(file.path).source,
  );
  try {
    const { contents, caches } = await recover({ ...surveyed, lock }, shelf, { files, caches: cached });
    return contents.get([...files, ...[...caches.values()].flat()].find(isSame)?.sha256 ?? "");
  } catch (error) {
    if (error instanceof ContextsError && error.code === "lock-mismatch") return undefined;
    throw error;
  }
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

const editsBetween = (before: string[], after: string[]): LineEdit[] => toLineEdits(hunksBetween(before, after), after);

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
  const { project, disk, lock, lockText } = surveyed;
  const { output: file } = difference;
  const edited = readEdited(surveyed, difference);
  const locked = sha256(printed) === file.sha256 ? printed : await installedBy(lock, surveyed, shelf, file);
  if (!locked) {
    throw unplaceable(
      "one of its layers has changed too, and the text that was installed can no longer be had",
      "set it aside with `contexts sync --force`, and make the edit again",
    );
  }
  const earlier = readJournal(project, disk, lockText).map((other) => installedBy(other, surveyed, shelf, file));
  const versions = [locked, ...(await Promise.all(earlier))].filter((bytes) => bytes !== undefined);
  if (versions.every((bytes) => bytes.equals(printed))) return edited;

  const candidates = versions.map((bytes) => {
    const base = decodeText(file.path, bytes);
    const edits = editsBetween(linesOf(base), edited);
    return { base, edits, size: edits.reduce((sum, { lines }) => sum + Math.max(lines.length, 1), 0) };
  });
  const { base, edits } = candidates.reduce((nearest, other) => (other.size < nearest.size ? other : nearest));
  const since = editsBetween(linesOf(base), linesOf(decodeText(file.path, printed)));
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
