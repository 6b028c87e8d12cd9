/**
 * An index of one commit that says which files are unchanged. The user's cannot: its flags, and the settings by which
 * git reads its timestamps, are in the hands of whoever is being checked. Ours goes by ctime, which no write can set
 * back, and is kept in the store so that the next run hashes only what was touched.
 */
import fs from "node:fs";
import { ifPossible, statOf } from "../../base/files.js";
import { type Checkout, gitFoldersOf } from "./checkout.js";
import { copyTimestamps, hasValidChecksum, invalidateRecent, writeChecksum } from "./index-file.js";
import { type StrictGitOptions, strictGit } from "./strict.js";

/** Keeps the index in one plain file, with an entry for every path. */
const SETTINGS: readonly string[] = [
  "core.sparseCheckout=false",
  "core.splitIndex=false",
  "diff.autoRefreshIndex=true",
  "index.recordOffsetTable=false",
  "index.skipHash=false",
  "index.sparse=false",
];

/** A second write this soon after the first may leave the ctime, which git compares in whole seconds, as it was. */
const CLOCK_GRAIN = 2;

/** Where the index waits between runs. */
export interface IndexCache {
  readonly place: string;
  put(content: Buffer): void;
}

/** What is kept is the index, the commit's id, and the hash of both: the store knows it by its start and its end. */
function toKept(index: Buffer, commit: string): Buffer {
  const id = Buffer.from(commit, "hex");
  return writeChecksum(Buffer.concat([index, id, Buffer.alloc(id.length)]), id.length);
}

function recall({ place }: IndexCache, idBytes: number): { commit: string; index: Buffer } | undefined {
  if (!statOf(place)?.isFile()) return undefined;
  const kept = fs.readFileSync(place);
  const index = kept.subarray(0, -2 * idBytes);
  return hasValidChecksum(index, idBytes)
    ? { commit: kept.subarray(index.length, -idBytes).toString("hex"), index }
    : undefined;
}

/** Spares a first run, which in CI is every run, from hashing the whole checkout. */
async function fillIn(checkout: Checkout, idBytes: number, call: StrictGitOptions & { index: string }): Promise<void> {
  const theirs = `${gitFoldersOf(checkout).own}/index`;
  if (statOf(theirs)) {
    const index = copyTimestamps(fs.readFileSync(call.index), idBytes, fs.readFileSync(theirs), checkout.top);
    fs.writeFileSync(call.index, index);
  }
  await strictGit(checkout, ["update-index", "-q", "--refresh"], call);
}

/** Calls `use` with the options that make git use the index, which lies in `scratch` meanwhile. */
export async function withPrivateIndex<T>(
  checkout: Checkout,
  commit: string,
  { scratch, keeper }: { readonly scratch: string; readonly keeper: IndexCache },
  use: (call: StrictGitOptions, refreshed: Promise<unknown>) => Promise<T>,
): Promise<T> {
  const started = Math.floor(Date.now() / 1000) - CLOCK_GRAIN;
  const idBytes = commit.length / 2;
  const call = { index: `${scratch}/index`, settings: SETTINGS };
  const kept = recall(keeper, idBytes);
  if (kept) fs.writeFileSync(call.index, kept.index);
  // `--reset` keeps the timestamps of the files that both commits share.
  if (kept?.commit !== commit) {
    await strictGit(checkout, ["read-tree", "--reset", "--no-recurse-submodules", commit], call);
  }
  const refreshed = kept ? Promise.resolve() : fillIn(checkout, idBytes, call);
  const [result] = await Promise.all([use(call, refreshed), refreshed]);

  const index = fs.readFileSync(call.index);
  const isNew = kept?.commit !== commit || !index.equals(kept.index);
  if (isNew && index.readUInt32BE(4) === 2) {
    const content = toKept(invalidateRecent(index, idBytes, started), commit);
    // A store that cannot be written only makes the next run slower.
    ifPossible(() => keeper.put(content));
  }
  return result;
}
