/**
 * What the store holds. `CONTEXTS_STORE` may name a folder with other things in it, even a `git/` or a `tmp/`, so an
 * entry is only what has our name, our place and our shape, and no link is followed.
 */
import fs from "node:fs";
import { join } from "node:path";
import type { StoreEntry } from "../../../schema/generated/output/store.js";
import { statOf, unlessGone } from "../../base/files.js";
import { LEASE_NAME } from "../../base/lease.js";
import { isFullSha } from "../refs.js";
import { storePath } from "./store.js";

export interface StoredEntry extends Pick<StoreEntry, "kind" | "path" | "bytes"> {
  readonly absolute: string;
  /** When anything in it was last written, or it was marked as used. */
  readonly usedMs: number;
}

const IN_BARE_REPOSITORY = /^(?:HEAD|FETCH_HEAD|config|objects|refs|packed-refs|shallow|logs|info)(?:\.lock)?$/;
/** How a memo begins: as our JSON, or as a git index. */
const MEMO_STARTS: readonly string[] = ['{"value":', "DIRC"];

export function listFolder(folder: string): string[] {
  return (statOf(folder)?.isDirectory() && unlessGone(() => fs.readdirSync(folder).sort())) || [];
}

function measure(absolute: string): Pick<StoredEntry, "bytes" | "usedMs"> {
  const stats = statOf(absolute);
  if (!stats?.isDirectory()) return { bytes: stats?.size ?? 0, usedMs: stats?.mtimeMs ?? Date.now() };
  const total = { bytes: 0, usedMs: stats.mtimeMs };
  for (const name of listFolder(absolute)) {
    const { bytes, usedMs } = measure(join(absolute, name));
    total.bytes += bytes;
    total.usedMs = Math.max(total.usedMs, usedMs);
  }
  return total;
}

function isCommit(folder: string): boolean {
  return statOf(folder)?.isDirectory() === true && listFolder(folder).every((name) => IN_BARE_REPOSITORY.test(name));
}

/** A crash may have cut it short, or left zeros. */
function isMemo(absolute: string): boolean {
  const content = statOf(absolute)?.isFile() ? unlessGone(() => fs.readFileSync(absolute)) : undefined;
  if (!content) return false;
  const beginsAs = (start: string): boolean => start.startsWith(content.toString("latin1", 0, start.length));
  return MEMO_STARTS.some(beginsAs) || content.every((byte) => byte === 0);
}

export function listEntries(): StoredEntry[] {
  const at = (path: string): string => join(storePath(), path);
  const below = (folder: string, isNamed: (name: string) => boolean): string[] =>
    listFolder(at(folder)).flatMap((name) => (isNamed(name) ? `${folder}/${name}` : []));
  const entries = (kind: StoredEntry["kind"], paths: readonly string[]): StoredEntry[] =>
    paths.map((path) => ({ kind, path, absolute: at(path), ...measure(at(path)) }));

  const commits = below("git", (name) => /^[\da-f]{24}$/.test(name))
    .flatMap((folder) => below(folder, isFullSha))
    .filter((path) => isCommit(at(path)));
  const memos = below("memo", (name) => /^[a-z-]+$/.test(name))
    .flatMap((folder) => below(folder, (name) => /^[\da-f]{64}$/.test(name)))
    .filter((path) => isMemo(at(path)));
  const scratch = below("tmp", (name) => LEASE_NAME.test(name));
  return [...entries("commit", commits), ...entries("memo", memos), ...entries("scratch", scratch)];
}
