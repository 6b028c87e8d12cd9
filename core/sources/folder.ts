/**
 * A local folder as a source: its working tree, less what git ignores, since that may be personal, and with what a
 * sparse checkout leaves out.
 */
import fs from "node:fs";
import { join } from "node:path";
import { ContextsError } from "../base/error.js";
import { isFolder, unlessErrno } from "../base/files.js";
import { withLf } from "../base/hash.js";
import { checkSize, LIMITS } from "../base/limits.js";
import { memoize } from "../base/memoize.js";
import { compareText, joinPath, nameOf, parentOf, pathBetween, pathFault } from "../base/paths.js";
import { findCheckout, LIST_VISIBLE } from "./git/checkout.js";
import { git, splitPaths } from "./git/command.js";
import { createRuleFinder } from "./git/ignored.js";
import type { Snapshot } from "./snapshot.js";
import { noSuchFile, unsafeLink } from "./snapshot.js";
import type { SparseFiles } from "./sparse.js";

const OUR_FOLDER = /(?:^|\/)\.contexts(?:\/|$)/;

const unlessAbsent = <T>(read: () => T): T | undefined => unlessErrno(["ENOENT", "ENOTDIR", "ELOOP"], read);

export async function openFolder(absolute: string): Promise<Snapshot> {
  const root = await realFolder(absolute);
  const isOnDisk = isFolder(root);
  const listed = isOnDisk ? ((await listWithGit(root)) ?? (await listWithoutGit(root))).filter(isOffered) : [];
  const onDisk = snapshotOfDisk(root, listed);
  const sparse = isOnDisk && onDisk.paths.length === listed.length ? undefined : await sparseFilesIn(root);
  return sparse ? (await import("./sparse.js")).withSparseFiles(onDisk, root, sparse) : onDisk;
}

/** `undefined` if there are none. Few checkouts are sparse, so the code for them loads here. */
async function sparseFilesIn(folder: string): Promise<SparseFiles | undefined> {
  const { findSparseFiles } = await import("./sparse.js");
  const offered = [...(await findSparseFiles(folder))].filter(([path]) => isOffered(path));
  return offered.length > 0 ? new Map(offered) : undefined;
}

function snapshotOfDisk(root: string, listed: readonly string[]): Snapshot {
  const files = new Map<string, "file" | "link">();
  const entriesOf = memoize((folder) => {
    const entries = unlessAbsent(() => fs.readdirSync(join(root, folder), { withFileTypes: true })) ?? [];
    return new Map(entries.map((entry) => [entry.name, entry]));
  });
  for (const path of listed) {
    // Git also lists submodules and deleted files, and may spell a name otherwise than the disk does.
    const stats = entriesOf(parentOf(path)).get(nameOf(path)) ?? unlessAbsent(() => fs.lstatSync(join(root, path)));
    if (stats?.isFile() || stats?.isSymbolicLink()) files.set(path, stats.isFile() ? "file" : "link");
  }

  return {
    paths: [...files.keys()].sort(compareText),
    has: (path) => files.has(path),
    isLink: (path) => files.get(path) === "link",
    leadsTo: (path) => realPathWithin(root, path),
    load: async () => {},
    read(path, limit = LIMITS.contextFileBytes) {
      if (!files.has(path)) throw noSuchFile(path);
      // Even a plain file needs this: git goes on listing the files of a folder that a symlink has replaced.
      const real = realPathWithin(root, path);
      if (real === undefined || files.get(real) !== "file") throw unsafeLink(path);
      checkSize(path, fs.statSync(join(root, real)).size, limit);
      return withLf(fs.readFileSync(join(root, real)));
    },
  };
}

/** The folder `path` of a local source, which no symlink may put outside of it. `undefined` if there is none. */
export async function subfolderOf(absolute: string, path: string): Promise<string | undefined> {
  const root = await realFolder(absolute);
  const real = realPathWithin(root, path);
  if (real === undefined) return (await sparseFilesIn(join(root, path))) && join(root, path);
  if (pathFault(real)) throw unsafeLink(path);
  return isFolder(join(root, real)) ? join(root, real) : undefined;
}

async function realFolder(absolute: string): Promise<string> {
  if (isFolder(absolute)) return fs.realpathSync.native(absolute);
  if (await sparseFilesIn(absolute)) return absolute;
  throw new ContextsError("unreachable", `there is no folder \`${absolute}\``, {
    hint: "put the source there, or correct its `url` in `contexts.yml`",
  });
}

/** Where `path` leads, from `root`. It starts with `..` if that is outside. */
function realPathWithin(root: string, path: string): string | undefined {
  const real = unlessAbsent(() => fs.realpathSync.native(join(root, path)));
  return real && pathBetween(root, real);
}

export function isOffered(path: string): boolean {
  return !pathFault(path) && !OUR_FOLDER.test(path);
}

/** `undefined` where git cannot list it: it is not installed, or the folder is in no checkout or is itself ignored. */
async function listWithGit(cwd: string): Promise<string[] | undefined> {
  const listed = await git(cwd, LIST_VISIBLE).tryOutput();
  if (!listed || /not a git repository/.test(listed.stderr)) return undefined;
  const paths = splitPaths(listed.stdout.toString());
  if (listed.status === 0 && paths.length > 0) return paths;
  if ((await git(cwd, ["check-ignore", "--quiet", "."]).output()).status === 0) return undefined;
  if (listed.status === 0) return paths;
  throw new ContextsError("unreachable", `git cannot list the files of \`${cwd}\`: ${listed.stderr.trim()}`, {
    hint: "make `git status` work in that folder",
  });
}

/** Obeys the checkout's ignore files, unless they hide the whole folder: naming it as a source overrules them. */
async function listWithoutGit(root: string): Promise<string[]> {
  const checkout = findCheckout(root);
  const isInSubfolder = checkout && checkout.prefix !== ".";
  const isHidden = isInSubfolder && (await createRuleFinder({ ...checkout, prefix: "." })(`${checkout.prefix}/`));
  const findRule = checkout && !isHidden ? createRuleFinder(checkout) : undefined;
  const paths: string[] = [];
  async function walk(folder: string): Promise<void> {
    for (const entry of fs.readdirSync(join(root, folder), { withFileTypes: true })) {
      const path = joinPath(folder, entry.name);
      if (entry.name === "node_modules" || !isOffered(path)) continue;
      if (await findRule?.(entry.isDirectory() ? `${path}/` : path)) continue;
      if (entry.isDirectory()) await walk(path);
      else paths.push(path);
    }
  }
  await walk(".");
  return paths;
}
