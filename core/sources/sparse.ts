/** The files that git has and a sparse checkout leaves off the disk. They are not deleted, so git's copy is read. */
import fs from "node:fs";
import { join, posix } from "node:path";
import { ContextsError } from "../base/error.js";
import { unlessErrno } from "../base/files.js";
import { withLf } from "../base/hash.js";
import { checkSize, LIMITS } from "../base/limits.js";
import { compareText, parentOf, relativePath } from "../base/paths.js";
import { type Blobs, LINK_MODE, type TreeFile } from "./git/backend.js";
import { type Checkout, findCheckout } from "./git/checkout.js";
import { git, splitPaths } from "./git/command.js";
import { readBlobsById } from "./git/objects.js";
import { unsafeLink } from "./read-errors.js";
import type { Snapshot } from "./snapshot.js";

/** By their path from the folder that was asked about. */
export type SparseFiles = ReadonlyMap<string, TreeFile>;

/** `S` is the skip-worktree bit, and a mode that starts with 16 is a submodule's. */
const SKIPPED_FILE = /^S (1[02]\d{4}) (\w+) \d\t(.*)$/s;
const MOST_HOPS = 8;

/** `folder` is absolute, and may itself be left out. */
export async function findSparseFiles(folder: string): Promise<SparseFiles> {
  const checkout = findCheckout(folder);
  if (!checkout) return new Map();
  const { top, prefix } = checkout;
  const within = prefix === "." ? [] : [`:(literal)${prefix}/`];
  const listing = await git(top, ["ls-files", "-z", "-t", "--stage", "--", ...within]).tryText();
  const files = splitPaths(listing ?? "").flatMap((entry) => {
    const [, mode, id = "", path = ""] = SKIPPED_FILE.exec(entry) ?? [];
    if (!mode || unlessErrno(["ENOENT", "ENOTDIR"], () => fs.lstatSync(join(top, path)))) return [];
    return { path: relativePath(prefix, path), id, isLink: mode === LINK_MODE };
  });
  return new Map(files.map((file) => [file.path, file]));
}

/** `undefined` unless the sparse checkout leaves out a regular file at this path from `folder`. */
export async function readSparseFile(folder: string, path: string): Promise<Buffer | undefined> {
  const file = (await findSparseFiles(folder)).get(path);
  if (!file || file.isLink) return undefined;
  const blob = (await readBlobsById(findCheckout(folder) as Checkout, [file])).get(file.id);
  if (blob !== undefined) checkSize(path, typeof blob === "number" ? blob : blob.length, LIMITS.contextFileBytes);
  return Buffer.isBuffer(blob) ? blob : undefined;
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

/** The files on the disk below `root` together with the sparse ones. A symlink may lead from either to the other. */
export function withSparseFiles(onDisk: Snapshot, root: string, sparse: SparseFiles): Snapshot {
  const checkout = findCheckout(root) as Checkout;
  const blobs: Blobs = new Map();
  const has = (path: string): boolean => sparse.has(path) || onDisk.has(path);

  /** Follows links as far as they are loaded. */
  function leadsTo(path: string, hops = 0): string | undefined {
    const file = sparse.get(path);
    if (file && !(file.isLink && blobs.has(file.id))) return path;
    const real = file ? undefined : onDisk.leadsTo?.(path);
    if (real !== undefined || !(file || onDisk.isLink(path))) return real;
    const value = file ? String(blobs.get(file.id)) : fs.readlinkSync(join(root, path));
    if (hops === MOST_HOPS || posix.isAbsolute(value)) return undefined;
    return leadsTo(posix.join(parentOf(path), value), hops + 1);
  }

  async function load(paths: readonly string[]): Promise<void> {
    const wanted = paths.flatMap((path) => sparse.get(leadsTo(path) ?? "") ?? []).filter(({ id }) => !blobs.has(id));
    const found = await readBlobsById(checkout, wanted);
    const lacking = wanted.find(({ id }) => !found.has(id));
    if (lacking) {
      const message = `this sparse checkout leaves out \`${lacking.path}\`, and git cannot get its content`;
      throw new ContextsError("unreachable", message, { hint: "check it out with `git sparse-checkout add`" });
    }
    for (const [id, blob] of found) blobs.set(id, blob);
    if (wanted.some(({ isLink }) => isLink)) await load(paths);
  }

  return {
    paths: [...onDisk.paths, ...sparse.keys()].sort(compareText),
    has,
    isLink: (path) => sparse.get(path)?.isLink ?? onDisk.isLink(path),
    leadsTo: (path) => leadsTo(path),
    load: (paths) => load([...paths].filter(has)),
    read(path, limit = LIMITS.contextFileBytes) {
      if (!has(path)) return onDisk.read(path, limit);
      const real = leadsTo(path);
      if (real === undefined || !has(real)) throw unsafeLink(path);
      const file = sparse.get(real);
      if (!file) return onDisk.read(real, limit);
      const blob = blobs.get(file.id);
      if (!Buffer.isBuffer(blob)) throw new Error(`\`${path}\` was read before it was loaded`);
      checkSize(path, blob.length, limit);
      return withLf(blob);
    },
  };
}
