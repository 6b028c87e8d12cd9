/** The user's own git, with their SSH keys, credential helpers, proxies and `insteadOf`. */

import { devNull } from "node:os";
import { type BlobFilter, type Blobs, type GitBackend, parseRefs, type Remote } from "./backend.js";
import { git } from "./command.js";
import { isRemoteUnreachable, unreachable } from "./failure.js";
import { parseBatch, parseTreeFiles } from "./output.js";
import type { GitOutput } from "./run.js";
import { REMOTE_NAME, runRemoteGit } from "./run-remote.js";

const FILTERS: Record<BlobFilter, string | undefined> = { none: "blob:none", small: "blob:limit=128k", all: undefined };

const FETCH_SETTINGS: readonly string[] = [
  // One pack is much quicker to write and to read than a file for each object.
  "fetch.unpackLimit=1",
  // To say that we have a commit would tell the server that we have its blobs.
  "fetch.negotiationAlgorithm=noop",
  "fetch.writeCommitGraph=false",
  `core.hooksPath=${devNull}`,
  // A damaged entry is fetched again, so nothing needs to survive a power cut.
  "core.fsync=none",
];

const FETCH_FLAGS = ["--progress", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"];

const ALL_HISTORY = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];

/** Git's infinite depth. Asking for a depth makes a dumb server refuse before the filter can do harm. */
const ANY_DEPTH = "--depth=2147483647";

/** Protocol v0 serves only the tips of refs, and dumb HTTP cannot cut history short. */
const NEEDS_HISTORY = /unadvertised object|not our ref|not support shallow|(?:find|no such) remote ref/i;

export const systemGit: GitBackend = {
  async listRefs(dir, remote) {
    const output = await runRemoteGit(dir, remote, { args: ["ls-remote", "--symref", REMOTE_NAME] });
    return parseRefs(succeeded(remote, output).stdout.toString());
  },

  async fetchCommit(dir, remote, commit, blobs) {
    await orAllHistory(dir, remote, await fetch(dir, remote, [commit], FILTERS[blobs], "--depth=1"));
  },

  async fetchBlobs(dir, remote, ids) {
    const output = await fetch(dir, remote, ids, FILTERS.none);
    if (isRemoteUnreachable(output.stderr)) succeeded(remote, output);
  },

  async findCommit(dir, remote, prefix) {
    await orAllHistory(dir, remote, await fetch(dir, remote, ALL_HISTORY, FILTERS.none, ANY_DEPTH));
    return (await git({ gitDir: dir }, ["rev-parse", "--verify", "--quiet", `${prefix}^{commit}`]).lines())[0];
  },

  async listFiles(dir, commit, folder) {
    const below = folder === "." ? [] : [`./${folder}/`];
    const args = ["ls-tree", "-r", "-l", "-z", "--full-tree", commit, "--", ...below];
    const { status, stdout } = await git({ gitDir: dir }, args).output();
    return status === 0 ? parseTreeFiles(stdout.toString()) : undefined;
  },

  async readBlobs(dir, files, largest) {
    const unmeasured = files.filter((file) => file.size === undefined).map((file) => file.id);
    const blobs = await catFile(dir, "--batch-check", unmeasured);
    const wanted = new Set<string>();
    for (const { id, size = blobs.get(id) } of files) {
      if (typeof size !== "number") continue;
      if (size > largest) blobs.set(id, size);
      else wanted.add(id);
    }
    for (const id of wanted) blobs.delete(id);
    return new Map([...blobs, ...(await catFile(dir, "--batch", [...wanted]))]);
  },
};

function fetch(
  dir: string,
  remote: Remote,
  wanted: readonly string[],
  filter?: string,
  ...flags: string[]
): Promise<GitOutput> {
  const settings = [...FETCH_SETTINGS];
  if (filter) {
    flags.push(`--filter=${filter}`);
    // Without both settings, git would write them to the repository's config.
    settings.push(`remote.${REMOTE_NAME}.promisor=true`, `remote.${REMOTE_NAME}.partialCloneFilter=${filter}`);
  }
  const args = ["fetch", ...FETCH_FLAGS, ...flags, "--stdin", REMOTE_NAME];
  return runRemoteGit(dir, remote, { args, input: asLines(wanted), settings });
}

/** The fallback has no filter: with one, git's dumb HTTP client starts another fetch for each object that it lacks. */
async function orAllHistory(dir: string, remote: Remote, first: GitOutput): Promise<void> {
  const isRefused = first.status !== 0 && NEEDS_HISTORY.test(first.stderr);
  succeeded(remote, isRefused ? await fetch(dir, remote, ALL_HISTORY) : first);
}

function succeeded(remote: Remote, output: GitOutput): GitOutput {
  if (output.status !== 0) throw unreachable(remote, output.stderr);
  return output;
}

/** `--batch` gives the content of each blob, and `--batch-check` its size. */
async function catFile(gitDir: string, mode: "--batch" | "--batch-check", ids: readonly string[]): Promise<Blobs> {
  const blobs: Blobs = new Map();
  if (ids.length === 0) return blobs;
  const { status, stdout } = await git({ gitDir }, ["cat-file", mode, "--buffer"], { input: asLines(ids) }).output();
  for (const blob of status === 0 ? parseBatch(stdout, mode) : []) {
    if (blob) blobs.set(blob.id, mode === "--batch" ? blob.content : blob.size);
  }
  return blobs;
}

const asLines = (items: readonly string[]): string => `${items.join("\n")}\n`;
