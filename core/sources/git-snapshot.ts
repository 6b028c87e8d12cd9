/** Snapshots whose files are git's blobs. */
import { posix } from "node:path";
import { checkSize, LIMITS } from "../base/limits.js";
import { compareText, parentOf, pathFault } from "../base/paths.js";
import type { BlobFilter, Blobs, TreeFile } from "./git/backend.js";
import { noSuchFile, type Snapshot, unsafeLink } from "./snapshot.js";
import type { StoredCommit } from "./store/stored-commit.js";

const MAX_LINK_HOPS = 8;

/** No file of a source may be larger than a file of an item. */
const LARGEST = LIMITS.itemFileBytes;

/** The files on the disk, where blobs make up only a part of a source. A symlink may lead from either to the other. */
interface DiskFiles extends Snapshot {
  readLink(path: string): string;
}

export function snapshotOfBlobs(
  files: ReadonlyMap<string, TreeFile>,
  readBlobs: StoredCommit["readBlobs"],
  disk?: DiskFiles,
): Snapshot {
  const blobs: Blobs = new Map();
  const has = (path: string): boolean => files.has(path) || disk?.has(path) === true;

  const isFolder = (path: string): boolean => [...files.keys()].some((other) => other.startsWith(`${path}/`));

  /** Follows links as far as they are loaded. `undefined` where they dangle or form a loop. */
  function leadsTo(path: string, hops = 0): string | undefined {
    const file = files.get(path);
    if (file && !(file.isLink && blobs.has(file.id))) return path;
    const real = file ? undefined : disk?.leadsTo?.(path);
    if (real !== undefined) return real;
    const value = file ? blobs.get(file.id) : disk?.isLink(path) && disk.readLink(path);
    if (!file && hops > 0 && isFolder(path)) return path;
    if (!value || typeof value === "number" || hops === MAX_LINK_HOPS) return undefined;
    const target = value.toString();
    return posix.isAbsolute(target) ? undefined : leadsTo(posix.join(parentOf(path), target, "."), hops + 1);
  }

  async function load(paths: readonly string[]): Promise<void> {
    const wanted = paths.flatMap((path) => files.get(leadsTo(path) ?? "") ?? []).filter(({ id }) => !blobs.has(id));
    if (wanted.length === 0) return;
    for (const [id, blob] of await readBlobs(wanted, LARGEST)) blobs.set(id, blob);
    if (wanted.some((file) => file.isLink)) await load(paths);
  }

  async function sizesOf(paths: readonly string[]): Promise<Map<string, number>> {
    const listed = paths.flatMap((path) => (files.has(path) ? [[path, files.get(path) as TreeFile] as const] : []));
    const unmeasured = listed.flatMap(([, file]) => (file.size === undefined && !blobs.has(file.id) ? file : []));
    const measured: Blobs = unmeasured.length > 0 ? await readBlobs(unmeasured, 0) : new Map();
    return new Map(
      listed.map(([path, { id, size }]) => {
        const blob = size ?? blobs.get(id) ?? measured.get(id) ?? 0;
        return [path, typeof blob === "number" ? blob : blob.length];
      }),
    );
  }

  return {
    sizesOf,
    paths: [...files.keys(), ...(disk?.paths ?? [])].sort(compareText),
    has,
    isLink: (path) => files.get(path)?.isLink ?? disk?.isLink(path) ?? false,
    isExecutable: (path) => (files.get(path)?.isExecutable ?? disk?.isExecutable?.(path)) === true,
    leadsTo: (path) => leadsTo(path),
    load: (paths) => load([...paths].filter(has)),
    read(path, limit = LIMITS.contextFileBytes) {
      if (!has(path)) throw noSuchFile(path);
      const real = leadsTo(path);
      if (real === undefined || !has(real)) throw unsafeLink(path);
      if (disk?.has(real)) return disk.read(real, limit);
      const blob = blobs.get(files.get(real)?.id ?? "");
      if (blob === undefined) throw new Error(`\`${path}\` was read before it was loaded`);
      checkSize(path, typeof blob === "number" ? blob : blob.length, Math.min(limit, LARGEST));
      return blob as Buffer;
    },
  };
}

/** The files of a commit below `root`. */
export async function openCommit(commit: StoredCommit, root: string, filter: BlobFilter): Promise<Snapshot> {
  const files = new Map<string, TreeFile>();
  for (const file of await commit.listFiles(root, filter)) {
    const path = root === "." ? file.path : file.path.slice(root.length + 1);
    if (!pathFault(path)) files.set(path, file);
  }
  const idOf = (path: string): string | undefined => (files.get(path)?.isLink ? undefined : files.get(path)?.id);
  return { ...snapshotOfBlobs(files, commit.readBlobs), idOf };
}
