/**
 * The per-user cache. Everything in it can be fetched or computed again.
 *
 *     git/<url hash>/<commit>/   a bare repository with that one commit
 *     memo/<kind>/<key hash>     JSON
 *     tmp/<lease>                work in progress
 *
 * Entries are built in `tmp/` and renamed into place, so any number of processes share the store without a lock.
 */
import { mkdirSync, readFileSync, renameSync, rmSync, utimes, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import envPaths from "env-paths";
import { ifPossible, unlessErrno } from "../../base/files.js";
import { sha256 } from "../../base/hash.js";
import { leaseName } from "../../base/lease.js";

/** A hash of our own code, set by the build: what one version has computed, another computes again. */
declare const BUILD_ID: string | undefined;

let savesResults = true;

/** For a process that promises to write nothing: from now on, what it computes is not saved. */
export function stopSavingResults(): void {
  savesResults = false;
}

export function storePath(): string {
  return resolve(process.env.CONTEXTS_STORE || envPaths("contexts", { suffix: "" }).cache);
}

/** The folder that holds the stored commits of a repository. */
export function commitsFolder(url: string): string {
  return join(storePath(), "git", sha256(url).slice(0, 24));
}

/** An unused path, from which a rename reaches any place in the store. */
export function scratchPath(): string {
  return withParent(join(storePath(), "tmp", leaseName()));
}

/** Another process may have made the same move first, and its entry is as good as ours. Windows says `EPERM`. */
export function moveIntoStore(from: string, to: string): void {
  unlessErrno(["ENOENT", "ENOTEMPTY", "EEXIST", "EPERM"], () => renameSync(from, withParent(to)));
}

/** A commit leaves by one rename, so a reader finds it whole or fetches it again. */
export function removeCommit(entry: string): void {
  const scratch = scratchPath();
  moveIntoStore(entry, scratch);
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}

/** `store prune` goes by this date. Nothing waits for it, and a read-only store does without. */
export function markUsed(entry: string): void {
  utimes(entry, new Date(), new Date(), () => {});
}

function withParent(path: string): string {
  // The store holds the text of private repositories.
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  return path;
}

/** Computes a JSON value once. The key must cover all that the value depends on: a content hash, or a commit. */
export async function memoizeInStore<T>(kind: string, key: string, compute: () => Promise<T>): Promise<T> {
  const known = readMemo<T>(kind, key);
  if (known) return known.value;
  const value = await compute();
  writeMemo(kind, key, value);
  return value;
}

/** The value is wrapped in an object, on disk too, so that no truncated entry parses. */
export function readMemo<T>(kind: string, key: string): { readonly value: T } | undefined {
  try {
    return JSON.parse(readFileSync(memoPath(kind, key), "utf8")) as { value: T };
  } catch {
    return undefined;
  }
}

export function writeMemo(kind: string, key: string, value: unknown): void {
  writeEntry(memoPath(kind, key), JSON.stringify({ value }));
}

/** A store that cannot be written only makes the next run slower. */
export function writeEntry(place: string, content: string | Buffer): void {
  if (!savesResults) return;
  ifPossible(() => {
    const scratch = scratchPath();
    try {
      writeFileSync(scratch, content);
      moveIntoStore(scratch, place);
    } finally {
      rmSync(scratch, { force: true });
    }
  });
}

function memoPath(kind: string, key: string): string {
  return join(storePath(), "memo", kind, sha256(`${typeof BUILD_ID === "string" ? BUILD_ID : ""} ${key}`));
}
