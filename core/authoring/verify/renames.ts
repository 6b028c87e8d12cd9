/** Where git says that files went: in history, in the index, and by a plain `mv` that it has not been told of. */
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type Checkout, gitFoldersOf } from "../../sources/git/checkout.js";
import { git } from "../../sources/git/command.js";
import { findSparseFiles } from "../../sources/sparse.js";

/** From each path that a file last left by a rename to the path that the file has today. */
export type FileRenames = ReadonlyMap<string, string>;

const LISTING = ["--find-renames", "--diff-filter=RD", "--name-status", "-z", "--relative", "--", "."];
const ENTRY = /D\0([^\0]+)\0|R\d+\0([^\0]+)\0([^\0]+)\0/g;

/** Git pairs a deleted file only with one that is in the index, so this uses an index and objects of its own. */
async function listUncommitted(checkout: Checkout): Promise<string> {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "contexts-renames-"));
  const env = {
    GIT_INDEX_FILE: path.join(scratch, "index"),
    GIT_OBJECT_DIRECTORY: scratch,
    // In quotes, because `:` would start the next of a list.
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(path.join(gitFoldersOf(checkout).common, "objects")),
  };
  const run = (...args: string[]): Promise<string | undefined> =>
    git(checkout.folder, args, { env, settings: ["core.splitIndex=false"] }).tryText();
  try {
    await run("read-tree", "HEAD");
    await run("add", "--intent-to-add", "--ignore-errors", "--", ".");
    const listing = (await run("diff", "HEAD", ...LISTING)) ?? "";
    // This index does not know what a sparse checkout leaves out, and takes it for deleted.
    const sparse = await findSparseFiles(checkout.folder);
    return listing.replaceAll(ENTRY, (entry, deleted, renamed) => (sparse.has(deleted ?? renamed) ? "" : entry));
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

/** The files of `HEAD` that the working tree lacks, each with its new path if it was moved. */
export async function findUncommittedMoves(checkout: Checkout): Promise<Map<string, string | undefined>> {
  const entries = (await listUncommitted(checkout)).matchAll(ENTRY);
  return new Map(Array.from(entries, ([, deleted, renamed, to]) => [(deleted ?? renamed) as string, to]));
}

export async function findFileRenames(checkout: Checkout): Promise<FileRenames> {
  const newestFirst = await Promise.all([
    listUncommitted(checkout),
    git(checkout.folder, [
      "log",
      "--topo-order",
      "--no-follow",
      "--no-show-signature",
      "--format=",
      ...LISTING,
    ]).tryText(),
  ]);
  // A name may have been used again. `atTheTime` is for the file that had it at the time, and `last` for the last that had it.
  const atTheTime = new Map<string, string | undefined>();
  const last = new Map<string, string | undefined>();
  for (const [, deleted, renamed, to] of newestFirst.join("").matchAll(ENTRY)) {
    const from = (deleted ?? renamed) as string;
    const today = to !== undefined && atTheTime.has(to) ? atTheTime.get(to) : to;
    atTheTime.set(from, today);
    if (!last.has(from)) last.set(from, today);
  }
  return new Map([...last].filter((entry): entry is [string, string] => entry[1] !== undefined));
}
