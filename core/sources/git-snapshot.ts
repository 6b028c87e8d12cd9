import { posix } from "node:path";
import { checkSize, LIMITS } from "../base/limits.js";
import { compareText, parentOf, pathFault } from "../base/paths.js";
import type { Blobs, TreeFile } from "./git/backend.js";
import { noSuchFile, unsafeLink } from "./read-errors.js";
import type { Snapshot } from "./snapshot.js";
import type { StoredCommit } from "./store/stored-commit.js";

const MOST_HOPS = 8;

/** No file of a source may be larger than its manifest. */
const LARGEST = LIMITS.manifestBytes;

/** The files of a commit below `root`. */
export async function openCommit(commit: StoredCommit, root: string): Promise<Snapshot> {
  const fromRoot = ({ path }: TreeFile): string => (root === "." ? path : path.slice(root.length + 1));
  const files = new Map<string, TreeFile>();
  for (const file of await commit.listFiles(root)) {
    const path = fromRoot(file);
    if (!pathFault(path)) files.set(path, file);
  }
  const blobs: Blobs = new Map();

  /** Follows links as far as they are loaded. `undefined` where they leave the source's files or go round. */
  function follow(path: string, hops = 0): TreeFile | undefined {
    const file = files.get(path);
    if (!file?.isLink || !blobs.has(file.id)) return file;
    const value = blobs.get(file.id);
    if (!Buffer.isBuffer(value) || hops === MOST_HOPS || posix.isAbsolute(value.toString())) return undefined;
    return follow(posix.join(parentOf(path), value.toString()), hops + 1);
  }

  async function load(paths: readonly string[]): Promise<void> {
    const wanted = paths.flatMap((path) => follow(path) ?? []).filter((file) => !blobs.has(file.id));
    if (wanted.length === 0) return;
    for (const [id, blob] of await commit.readBlobs(wanted, LARGEST)) blobs.set(id, blob);
    if (wanted.some((file) => file.isLink)) await load(paths);
  }

  return {
    paths: [...files.keys()].sort(compareText),
    has: (path) => files.has(path),
    isLink: (path) => files.get(path)?.isLink ?? false,
    leadsTo(path) {
      const file = follow(path);
      return file && fromRoot(file);
    },
    idOf: (path) => (files.get(path)?.isLink ? undefined : files.get(path)?.id),
    load: (paths) => load([...paths]),
    read(path, limit = LIMITS.contextFileBytes) {
      const file = follow(path);
      if (!file) throw files.has(path) ? unsafeLink(path) : noSuchFile(path);
      const blob = blobs.get(file.id);
      if (blob === undefined) throw new Error(`\`${path}\` was read before it was loaded`);
      checkSize(path, typeof blob === "number" ? blob : blob.length, Math.min(limit, LARGEST));
      return blob as Buffer;
    },
  };
}
