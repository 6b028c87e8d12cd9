/**
 * Each folder of this checkout alone ignores itself. `.contexts/.gitignore` cannot do that for it, because git takes
 * that file away on a branch from before `add`.
 */
import { sha256 } from "../../base/hash.js";
import { isWithin } from "../../base/paths.js";
import type { Lock, Scope } from "../../formats/lock/lock.js";
import { type Change, write } from "./changes.js";
import { type Disk, holdsText } from "./inspect.js";
import { BACKUPS, CACHE, JOURNAL } from "./layout.js";

const EVERYTHING = "*\n";

const ignoreFileOf = (folder: string): string => `${folder}/.gitignore`;

const ignoresItself = (disk: Disk, folder: string): boolean =>
  holdsText(disk.at(ignoreFileOf(folder)), { sha256: sha256(EVERYTHING) });

/** The folders that git must not see while `lock`, or none, is installed. */
function ignoredFolders(
  disk: Disk,
  scope: Scope | undefined,
  lock: Lock | undefined,
  changes: readonly Change[],
): string[] {
  const hasBackups = disk.folder(BACKUPS) === "present" || changes.some(({ path }) => isWithin(BACKUPS, path));
  if (scope === "private") return hasBackups ? [BACKUPS] : [];
  const hasCache = lock && lock.settings.commit !== "all" && [...lock.sources.values()].some(({ digest }) => digest);
  return [...(lock ? [JOURNAL] : []), ...(hasCache ? [CACHE] : []), ...(hasBackups ? [BACKUPS] : [])];
}

/** Whether a folder that is there has lost its ignore file. Those that an older lock's release made never had one. */
export function lacksIgnoreFiles(disk: Disk, lock: Lock): boolean {
  const folders = lock.imported ? [] : ignoredFolders(disk, lock.settings.scope, lock, []);
  return folders.some((folder) => disk.folder(folder) === "present" && !ignoresItself(disk, folder));
}

export function selfIgnoreChanges(
  disk: Disk,
  scope: Scope | undefined,
  lock: Lock | undefined,
  changes: readonly Change[],
): Change[] {
  const ignored = ignoredFolders(disk, scope, lock, changes);
  // The journal and the cache as a whole are the team's.
  return (scope === "private" ? [BACKUPS] : [JOURNAL, CACHE, BACKUPS]).flatMap((folder): Change[] => {
    const path = ignoreFileOf(folder);
    if (!ignored.includes(folder)) {
      return disk.at(path).kind === "file" ? [{ phase: "last", action: "delete", path }] : [];
    }
    return ignoresItself(disk, folder) ? [] : [write(disk, "journal", path, { kind: "file", content: EVERYTHING })];
  });
}
