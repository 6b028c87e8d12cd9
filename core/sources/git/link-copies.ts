/**
 * With `core.symlinks=false` a link is checked out as a file that holds its path, and whatever that file holds later is
 * committed as the link's value. A stand-in is our copy in the place of a link: the index gets the link, and is told
 * not to look at the file.
 */
import path from "node:path";
import { ContextsError } from "../../base/error.js";
import { statOf } from "../../base/files.js";
import { joinPath } from "../../base/paths.js";
import { LINK_MODE } from "./backend.js";
import { type Checkout, gitFoldersOf } from "./checkout.js";
import { git, joinPaths, splitPaths } from "./command.js";

export interface IndexUpdates {
  /** Link values by path. */
  readonly linkCopies: ReadonlyMap<string, string>;
  /** The user's own links that come back, as git would check them out. */
  readonly placeholders: ReadonlyMap<string, string>;
  /** Paths that get a file or nothing, and so must not be links in the index. */
  readonly others: readonly string[];
}

/** Records of the form `fields<TAB>path`, as the fields by path. */
function byPath(listing: string): Map<string, string[]> {
  return new Map(
    splitPaths(listing).map((record) => {
      const tab = record.indexOf("\t");
      return [record.slice(tab + 1), record.slice(0, tab).split(" ")];
    }),
  );
}

/** The links in the index, by path. */
export async function indexedLinks(checkout: Checkout): Promise<Map<string, { id?: string; isSkipped: boolean }>> {
  const entries = [...byPath(await git(checkout.folder, ["ls-files", "-z", "-t", "--stage"]).text())];
  return new Map(
    entries.flatMap(([file, [tag, mode, id]]) => (mode === LINK_MODE ? [[file, { id, isSkipped: tag === "S" }]] : [])),
  );
}

/** fast-import writes any number of blobs in one process, and `get-mark` prints their ids. */
async function storeBlobs(checkout: Checkout, values: readonly string[]): Promise<string[]> {
  const script = values.map(
    (value, i) => `blob\nmark :${i + 1}\ndata ${Buffer.byteLength(value)}\n${value}\nget-mark :${i + 1}\n`,
  );
  return (await git(checkout.folder, ["fast-import", "--quiet"], { input: script.join("") }).text()).split("\n");
}

/** `MODE ID` for a path that is no link any more: the file that `HEAD` has there, or mode 0, which drops it. */
function withoutLink(atHead: readonly string[] | undefined, id: string | undefined): string {
  return atHead && atHead[0] !== LINK_MODE ? `${atHead[0]} ${atHead[2]}` : `0 ${id}`;
}

export async function updateIndex(
  checkout: Checkout,
  { linkCopies, placeholders, others }: IndexUpdates,
): Promise<void> {
  const links = [...linkCopies, ...placeholders];
  const [indexed, ids, head] = await Promise.all([
    indexedLinks(checkout),
    storeBlobs(
      checkout,
      links.map(([, value]) => value),
    ),
    others.length > 0 ? git(checkout.folder, ["ls-tree", "-r", "-z", "HEAD"]).tryText() : undefined,
  ]);
  const atHead = byPath(head ?? "");
  const entries = new Map<string, string>();
  for (const [i, [file]] of links.entries()) {
    const now = indexed.get(file);
    if (now?.id !== ids[i] || now?.isSkipped !== linkCopies.has(file)) entries.set(file, `${LINK_MODE} ${ids[i]}`);
  }
  for (const file of others) {
    if (indexed.has(file)) entries.set(file, withoutLink(atHead.get(file), indexed.get(file)?.id));
  }
  if (entries.size === 0) return;

  // A hook could write to the index of the commit under way, but git drops that one if the commit is called off.
  if (statOf(path.join(gitFoldersOf(checkout).own, "index.lock"))) {
    throw new ContextsError(
      "busy",
      "git is using its index, which must be told of the copies that stand in for links",
      { hint: "run the command once outside `git commit`" },
    );
  }
  const records = [...entries].map(([file, entry]) => `${entry}\t${joinPath(checkout.prefix, file)}`);
  const skipped = [...entries.keys()].filter((file) => linkCopies.has(file));
  const watched = [...entries].flatMap(([file, entry]) => (linkCopies.has(file) || entry.startsWith("0 ") ? [] : file));
  await git(checkout.folder, ["update-index", "-z", "--index-info"], { input: joinPaths(records) }).text();
  await git(checkout.folder, ["update-index", "--skip-worktree", "-z", "--stdin"], {
    input: joinPaths(skipped),
  }).text();
  await git(checkout.folder, ["update-index", "--no-skip-worktree", "-z", "--stdin"], {
    input: joinPaths(watched),
  }).text();
}
