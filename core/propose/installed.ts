/**
 * The text that an edited file was installed with. A pull moves the lock, but not the files that git does not track,
 * and an edit that is held against any other text would undo what has changed between the two.
 */
import { ContextsError } from "../base/error.js";
import { sha256 } from "../base/hash.js";
import { decodeText } from "../base/text.js";
import { readJournal, readJournalCache } from "../disk/journal.js";
import type { Output } from "../disk/output.js";
import { outputsOf } from "../disk/outputs.js";
import type { Survey } from "../disk/survey.js";
import type { Lock } from "../lock/lock.js";
import { linesOf } from "../render/parts.js";
import { recover } from "../resolve/recover.js";
import type { Shelf } from "../resolve/shelf.js";
import { editsBetween, unplaceable } from "./lines.js";
import { originalOf } from "./press.js";

/** A file as one lock has it. */
interface Version {
  readonly lock: Lock;
  readonly file: Output;
}

function versionIn({ disk }: Survey, lock: Lock, { role, path, target }: Output): Version[] {
  const { source } = originalOf(path);
  const files =
    role === "cached"
      ? readJournalCache(disk, source, lock.sources.get(source)?.digest ?? "")
      : outputsOf(lock, "copies");
  const file = files.find((other) => (target ? other.target === target : other.path === path));
  return file ? [{ lock, file }] : [];
}

/** The versions that this checkout may have been given. Of two that fit an edit equally well, the first counts. */
function versionsOf(surveyed: Survey, file: Output): Version[] {
  const { project, disk, lock, lockText } = surveyed;
  const inJournal = (except?: string): Version[] =>
    readJournal(project, disk, except).flatMap((other) => versionIn(surveyed, other, file));
  // Only `install` writes these, and the journal names the locks that it was run with.
  if ((file.kind === "file" && file.standsFor) || (file.role === "cached" && lock.settings.commit === "files"))
    return inJournal();
  // A file may have replaced its link before a pull or after it. The earlier text turns that doubt into a conflict.
  return file.kind === "link" ? [...inJournal(lockText), { lock, file }] : [{ lock, file }, ...inJournal(lockText)];
}

/** Whether the lock has moved on from a text that this file may have been installed with. */
export function mayBeOutdated(surveyed: Survey, file: Output): boolean {
  return versionsOf(surveyed, file).some((version) => version.file.sha256 !== file.sha256);
}

async function bytesOf(surveyed: Survey, shelf: Shelf, { lock, file }: Version): Promise<Buffer | undefined> {
  const needs =
    file.role === "cached" ? { files: [], caches: [originalOf(file.path).source] } : { files: [file], caches: [] };
  try {
    return (await recover({ ...surveyed, lock }, shelf, needs)).contents.get(file.sha256);
  } catch (error) {
    if (error instanceof ContextsError && error.code === "lock-mismatch") return undefined;
    throw error;
  }
}

/** `printed` is the file as it renders now. Where it may have been installed in several versions, the nearest counts. */
export async function installedText(
  surveyed: Survey,
  shelf: Shelf,
  file: Output,
  { edited, printed }: { readonly edited: readonly string[]; readonly printed: Buffer },
): Promise<string> {
  const found = await Promise.all(
    versionsOf(surveyed, file).map(async (version) =>
      version.file.sha256 === sha256(printed) ? printed : bytesOf(surveyed, shelf, version),
    ),
  );
  if (!found[0]) {
    throw unplaceable(
      "its source may have changed too, and the text that was installed can no longer be had",
      "set it aside with `contexts sync --force`, and make the edit again",
    );
  }
  const texts = new Set(found.flatMap((bytes) => (bytes ? decodeText(file.path, bytes) : [])));
  const distanceTo = (text: string): number =>
    editsBetween(linesOf(text), edited).reduce((sum, { lines }) => sum + Math.max(lines.length, 1), 0);
  return [...texts].reduce((nearest, other) => (distanceTo(other) < distanceTo(nearest) ? other : nearest));
}
