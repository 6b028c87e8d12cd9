/** The files that git has and a sparse checkout leaves off the disk. They are not deleted, so git's copy is read. */

import fs from "node:fs";
import { join } from "node:path";
import { ContextsError } from "../base/error.js";
import { statOf } from "../base/files.js";
import { withLf } from "../base/hash.js";
import { checkSize, LIMITS } from "../base/limits.js";
import { relativePath } from "../base/paths.js";
import { type Blobs, LINK_MODE, SUBMODULE_MODE, type TreeFile } from "./git/backend.js";
import { type Checkout, findCheckout } from "./git/checkout.js";
import { git } from "./git/command.js";
import { readBlobsById } from "./git/objects.js";
import { parseEntries, SKIP_WORKTREE } from "./git/output.js";
import { snapshotOfBlobs } from "./git-snapshot.js";
import type { Snapshot } from "./snapshot.js";

/** By their path from the folder that was asked about. */
export type SparseFiles = ReadonlyMap<string, TreeFile>;

/** `folder` is absolute, and may itself be left out. */
export async function findSparseFiles(folder: string): Promise<SparseFiles> {
  const checkout = findCheckout(folder);
  if (!checkout) return new Map();
  const { top, prefix } = checkout;
  const within = prefix === "." ? [] : [`:(literal)${prefix}/`];
  const listing = await git(top, ["ls-files", "-z", "-t", "--stage", "--", ...within]).tryText();
  const files = new Map<string, TreeFile>();
  for (const { tag, mode, id, path: fromTop } of parseEntries(listing ?? "")) {
    if (tag !== SKIP_WORKTREE || mode === SUBMODULE_MODE || statOf(join(top, fromTop))) continue;
    const path = relativePath(prefix, fromTop);
    files.set(path, { path, id, isLink: mode === LINK_MODE });
  }
  return files;
}

/** `undefined` unless the sparse checkout leaves out a regular file at this path from `folder`. */
export async function readSparseFile(folder: string, path: string): Promise<Buffer | undefined> {
  const file = (await findSparseFiles(folder)).get(path);
  if (!file || file.isLink) return undefined;
  const blob = (await readBlobsById(findCheckout(folder) as Checkout, [file])).get(file.id);
  if (blob) checkSize(path, blob.length, LIMITS.contextFileBytes);
  return blob;
}

/** For a command that needs these files of `folder` on the disk, or would write over what git has. */
export async function refuseSparseFiles(folder: string, paths: readonly string[]): Promise<void> {
  const sparse = await findSparseFiles(folder);
  const path = paths.find((candidate) => sparse.has(candidate));
  if (path === undefined) return;
  throw new ContextsError("filesystem", `\`${path}\` is in git, but this sparse checkout leaves it out`, {
    hint: "check it out with `git sparse-checkout add`, or everything with `git sparse-checkout disable`",
  });
}

/** The files on the disk below `root` together with the sparse ones. */
export function withSparseFiles(onDisk: Snapshot, root: string, sparse: SparseFiles): Snapshot {
  async function readBlobs(files: readonly TreeFile[]): Promise<Blobs> {
    const found = await readBlobsById(findCheckout(root) as Checkout, files);
    const lacking = files.find(({ id }) => !found.has(id));
    if (!lacking) return new Map([...found].map(([id, blob]) => [id, withLf(blob)]));
    const message = `this sparse checkout leaves out \`${lacking.path}\`, and git cannot get its content`;
    throw new ContextsError("unreachable", message, { hint: "check it out with `git sparse-checkout add`" });
  }
  return snapshotOfBlobs(sparse, readBlobs, { ...onDisk, readLink: (path) => fs.readlinkSync(join(root, path)) });
}
