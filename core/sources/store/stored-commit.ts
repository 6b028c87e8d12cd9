/**
 * One commit in the store. Whatever the entry cannot answer, because it is absent, partial or damaged, is fetched.
 * A new entry is read before it is moved into place, so a race with another process cannot fail the read.
 */

import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ContextsError } from "../../base/error.js";
import { ifPossible } from "../../base/files.js";
import { sweepLeases } from "../../base/lease.js";
import { createQueue } from "../../base/queue.js";
import {
  type BlobFilter,
  type Blobs,
  type GitBackend,
  type Remote,
  SHA256_LENGTH,
  type TreeFile,
} from "../git/backend.js";
import { withBackend } from "../git/with-backend.js";
import { cacheBlobs, readCachedBlobs } from "./blob-cache.js";
import { commitsFolder, markUsed, moveIntoStore, readMemo, removeCommit, scratchPath, writeMemo } from "./store.js";

const DAY_MS = 24 * 60 * 60_000;

export interface StoredCommit {
  /** `filter` applies if the commit must be fetched. */
  listFiles(folder: string, filter: BlobFilter): Promise<TreeFile[]>;
  /** All of these blobs, or an error. */
  readonly readBlobs: (files: readonly TreeFile[], largest: number) => Promise<Blobs>;
}

export function storedCommit(remote: Remote, commit: string): StoredCommit {
  const entry = join(commitsFolder(remote.url), commit);
  markUsed(entry);
  const enqueue = createQueue();
  const goOnline = (): void => requireNetwork(remote, `commit ${commit.slice(0, 12)}`);

  function fetchEntry<T>(
    git: GitBackend,
    filter: BlobFilter,
    read: (dir: string) => Promise<T | undefined>,
  ): Promise<T> {
    goOnline();
    const isRepair = existsSync(entry);
    return inScratchRepository(commit, async (dir) => {
      await git.fetchCommit(dir, remote, commit, filter);
      const result = await read(dir);
      if (result === undefined) {
        throw new ContextsError("missing-ref", `\`${remote.url}\` has no commit ${commit}`, {
          hint: "if a force-push removed it, move the pin with `contexts update`",
        });
      }
      if (isRepair) removeCommit(entry);
      moveIntoStore(dir, entry);
      return result;
    });
  }

  async function listFiles(git: GitBackend, folder: string, filter: BlobFilter): Promise<TreeFile[]> {
    const list = (dir: string): Promise<TreeFile[] | undefined> => git.listFiles(dir, commit, folder);
    const [key, isStored] = [`${entry} ${folder}`, existsSync(entry)];
    const known = isStored && readMemo<TreeFile[]>("listings", key);
    if (known) return known.value;
    const stored = isStored ? await list(entry) : undefined;
    if (stored) writeMemo("listings", key, stored);
    return stored ?? fetchEntry(git, filter, list);
  }

  async function readBlobs(git: GitBackend, files: readonly TreeFile[], largest: number): Promise<Blobs> {
    const blobs: Blobs = new Map();
    let missing = files;
    async function readFrom(dir: string): Promise<Blobs | undefined> {
      for (const [id, blob] of await git.readBlobs(dir, missing, largest)) blobs.set(id, blob);
      missing = missing.filter((file) => !blobs.has(file.id));
      return missing.length === 0 ? blobs : undefined;
    }

    if (await readFrom(entry)) return blobs;
    goOnline();
    await git.fetchBlobs(entry, remote, [...new Set(missing.map((file) => file.id))]);
    return (await readFrom(entry)) ?? fetchEntry(git, "all", readFrom);
  }

  return {
    listFiles: (folder, filter) => enqueue(() => withBackend((git) => listFiles(git, folder, filter))),
    async readBlobs(files, largest) {
      const known = readCachedBlobs(entry, files);
      if (known) return known;
      const blobs = await enqueue(() => withBackend((git) => readBlobs(git, files, largest)));
      cacheBlobs(entry, files, blobs);
      return blobs;
    },
  };
}

/** Announces that the remote is about to be contacted, or refuses to. */
export function requireNetwork({ url, session }: Remote, lacking: string): void {
  if (session.offline) {
    throw new ContextsError("unreachable", `the store lacks ${lacking} of \`${url}\``, {
      hint: "run it once without `--offline`",
    });
  }
  session.onProgress?.({ kind: "fetching", url });
}

/** Does what `git init --bare` does, without a process or the user's templates. `anyId` tells the hash function. */
function createBareRepository(dir: string, anyId: string): void {
  for (const folder of ["objects/pack", "refs"]) mkdirSync(join(dir, folder), { recursive: true });
  const extensions = anyId.length === SHA256_LENGTH ? "[extensions]\n\tobjectformat = sha256\n" : "";
  writeFileSync(join(dir, "config"), `[core]\n\trepositoryformatversion = 1\n\tbare = true\n${extensions}`);
  writeFileSync(join(dir, "HEAD"), "ref: refs/heads/unborn\n");
}

export async function inScratchRepository<T>(anyId: string, use: (dir: string) => Promise<T>): Promise<T> {
  const dir = scratchPath();
  // Killed runs leave their scratch repositories behind.
  ifPossible(() => sweepLeases(dirname(dir), { running: DAY_MS, elsewhere: DAY_MS }));
  try {
    createBareRepository(dir, anyId);
    return await use(dir);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
