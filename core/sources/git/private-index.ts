/**
 * An index of one commit that says which files are unchanged. The user's cannot: its flags, and the settings by which
 * git reads its timestamps, are in the hands of whoever is being checked. Ours goes by ctime, which no write can set
 * back, and is cached in the store so that the next run hashes only what was touched.
 */
import fs from "node:fs";
import { statOf } from "../../base/files.js";
import { cacheIndex, readCachedIndex } from "../store/index-cache.js";
import { type Checkout, gitFoldersOf } from "./checkout.js";
import { git, joinPaths } from "./command.js";
import type { GitOptions } from "./run.js";

/** Keeps the index in one plain file, with an entry for every path. */
const SETTINGS: readonly string[] = [
  "core.sparseCheckout=false",
  "core.splitIndex=false",
  "diff.autoRefreshIndex=true",
  "index.sparse=false",
];

/** A second write this soon after the first may leave the ctime, which git compares in whole seconds, as it was. */
const CLOCK_GRAIN_MS = 3000;

/** An entry of `ls-files -z --stage --debug`, and the indented lines that follow it. */
const ENTRY = /(\d+ \w+ \d\t([^\0]+))\0((?: .*\n)*)/g;
const WITHOUT_FLAGS = /ctime: (\d+):(\d+)\n.*flags: 0\n/s;

/** Makes git hash a file again unless its entry has no flag and `isTrusted` accepts the ctime in it. */
async function resetEntries(
  checkout: Checkout,
  options: GitOptions,
  isTrusted: (ms: number, path: string) => boolean,
): Promise<void> {
  // Names are bytes to git, so they pass through as Latin-1.
  const listing = (await git(checkout, ["ls-files", "-z", "--stage", "--debug"], options).run()).toString("latin1");
  const entries: string[] = [];
  for (const [, entry = "", path = "", details = ""] of listing.matchAll(ENTRY)) {
    const [, seconds, nanoseconds] = WITHOUT_FLAGS.exec(details) ?? [];
    if (!seconds || !isTrusted(Number(seconds) * 1e3 + Number(nanoseconds) / 1e6, path)) entries.push(entry);
  }
  const input = Buffer.from(joinPaths(entries), "latin1");
  if (entries.length > 0) await git(checkout, ["update-index", "-z", "--index-info"], { ...options, input }).run();
}

/** Whether a file still has this ctime, to a fraction of a second that git itself does not compare. */
function hasCtime({ top }: Checkout, path: string, ms: number): boolean {
  const stats = statOf(`${top}/${Buffer.from(path, "latin1").toString()}`);
  return ms % 1000 !== 0 && Math.abs(ms - (stats?.ctimeMs ?? 0)) < 0.001;
}

/** Calls `use` with the options that make git use the index, which lies in the folder `scratch` meanwhile. */
export async function withPrivateIndex<T>(
  checkout: Checkout,
  commit: string,
  scratch: string,
  use: (options: GitOptions) => Promise<T>,
): Promise<T> {
  const settled = Date.now() - CLOCK_GRAIN_MS;
  const options = { index: `${scratch}/index`, settings: SETTINGS };
  const cached = readCachedIndex(checkout.top, commit.length / 2);
  const usersIndex = `${gitFoldersOf(checkout).own}/index`;
  if (cached) fs.writeFileSync(options.index, cached.index);
  // The user's timestamps spare a first run, which in CI is every run, from hashing the whole checkout.
  else if (statOf(usersIndex)) fs.copyFileSync(usersIndex, options.index);
  // `--reset` keeps the timestamps of the files that both commits share, and `-i` leaves the working tree out of it.
  if (cached?.commit !== commit) {
    await git(checkout, ["read-tree", "--reset", "-i", "--no-recurse-submodules", commit], options).run();
  }
  if (!cached) {
    await resetEntries(checkout, options, (ms, path) => hasCtime(checkout, path, ms));
    await git(checkout, ["update-index", "-q", "--refresh"], options).run();
  }
  const result = await use(options);
  if (cached?.commit !== commit || !fs.readFileSync(options.index).equals(cached.index)) {
    await resetEntries(checkout, options, (ms) => ms < settled);
    cacheIndex(checkout.top, commit, fs.readFileSync(options.index));
  }
  return result;
}
