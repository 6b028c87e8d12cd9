/**
 * With `core.symlinks=false` a link is checked out as a file that holds its path, and whatever that file holds later is
 * committed as the link's value. So where we write a copy in place of a link, the index gets the link, and is told
 * not to look at the file.
 */

import { ContextsError } from "../../base/error.js";
import { statOf } from "../../base/files.js";
import { joinPath } from "../../base/paths.js";
import { LINK_MODE } from "./backend.js";
import { type Checkout, gitFoldersOf } from "./checkout.js";
import { git, joinPaths } from "./command.js";
import { parseEntries, SKIP_WORKTREE } from "./output.js";

export interface IndexUpdates {
  /** Link values by path. */
  readonly linkCopies: ReadonlyMap<string, string>;
  /** The user's own links that come back, as git would check them out. */
  readonly placeholders: ReadonlyMap<string, string>;
  /** Paths that get a file or nothing, and so must not be links in the index. */
  readonly others: readonly string[];
}

/** The links in the index, by path. */
export async function indexedLinks(checkout: Checkout): Promise<Map<string, { id?: string; isSkipped: boolean }>> {
  const entries = parseEntries(await git(checkout.folder, ["ls-files", "-z", "-t", "--stage"]).text());
  const links = entries.filter(({ mode }) => mode === LINK_MODE);
  return new Map(links.map(({ path, id, tag }) => [path, { id, isSkipped: tag === SKIP_WORKTREE }]));
}

/** fast-import writes any number of blobs in one process, and `get-mark` prints their ids. */
async function storeBlobs(checkout: Checkout, values: readonly string[]): Promise<string[]> {
  const script = values.map(
    (value, i) => `blob\nmark :${i + 1}\ndata ${Buffer.byteLength(value)}\n${value}\nget-mark :${i + 1}\n`,
  );
  return (await git(checkout.folder, ["fast-import", "--quiet"], { input: script.join("") }).text()).split("\n");
}

export async function updateIndex(checkout: Checkout, updates: IndexUpdates): Promise<void> {
  const { linkCopies, placeholders, others } = updates;
  const links = new Map([...linkCopies, ...placeholders]);
  const [indexed, ids, head] = await Promise.all([
    indexedLinks(checkout),
    storeBlobs(checkout, [...links.values()]),
    others.length > 0 ? git(checkout.folder, ["ls-tree", "-r", "-z", "HEAD"]).tryText() : undefined,
  ]);
  const filesAtHead = parseEntries(head ?? "").filter(({ mode }) => mode !== LINK_MODE);
  const atHead = new Map(filesAtHead.map(({ path, mode, id }) => [path, `${mode} ${id}`]));
  const entries = new Map<string, string>();
  for (const [i, [file]] of [...links].entries()) {
    const now = indexed.get(file);
    if (now?.id !== ids[i] || now?.isSkipped !== linkCopies.has(file)) entries.set(file, `${LINK_MODE} ${ids[i]}`);
  }
  for (const file of others) {
    // A path that is no link any more gets the file that `HEAD` has there, or mode 0, which drops it.
    if (indexed.has(file)) entries.set(file, atHead.get(file) ?? `0 ${indexed.get(file)?.id}`);
  }
  if (entries.size === 0) return;

  // A hook could write to the index of the commit under way, but git drops that one if the commit is called off.
  if (statOf(`${gitFoldersOf(checkout).own}/index.lock`)) {
    const message = "git is using its index, which must be told of the copies that stand in for links";
    throw new ContextsError("busy", message, { hint: "run the command once outside `git commit`" });
  }
  const records = [...entries].map(([file, entry]) => `${entry}\t${joinPath(checkout.prefix, file)}`);
  const skipped = [...entries.keys()].filter((file) => linkCopies.has(file));
  const watched = [...entries].flatMap(([file, entry]) => (linkCopies.has(file) || entry.startsWith("0 ") ? [] : file));
  const update = (paths: readonly string[], ...flags: string[]): Promise<Buffer> =>
    git(checkout.folder, ["update-index", "-z", ...flags], { input: joinPaths(paths) }).run();
  await update(records, "--index-info");
  await update(skipped, "--skip-worktree", "--stdin");
  await update(watched, "--no-skip-worktree", "--stdin");
}
