/** A git source's repository, for the length of one run: its refs are listed once, and each commit is fetched once. */
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { memoize } from "../base/memoize.js";
import { getOrAdd } from "../base/records.js";
import { type RefListing, type Remote, SHA256_LENGTH } from "./git/backend.js";
import { withBackend } from "./git/with-backend.js";
import { openCommit } from "./git-snapshot.js";
import { type FoundRef, findRef, isFullSha, mayBeSha, missingRef, namesOf } from "./refs.js";
import type { Snapshot } from "./snapshot.js";
import { commitsFolder, readMemo, writeMemo } from "./store/store.js";
import { inScratchRepository, requireNetwork, storedCommit } from "./store/stored-commit.js";

export interface RemoteRepository {
  readonly remote: Remote;
  readonly refs: () => Promise<RefListing>;
  /** A branch, a git tag, a full or short SHA, or `HEAD`. */
  resolveRef(ref: string): Promise<FoundRef>;
  resolveRange(range: string): Promise<FoundRef>;
  /** With `needsFew`, a blob is fetched only when it is loaded. */
  snapshot(commit: string, root: string, needsFew?: boolean): Promise<Snapshot>;
}

export function openRepository(remote: Remote): RemoteRepository {
  let listing: Promise<RefListing> | undefined;
  const refs = (): Promise<RefListing> => (listing ??= listRefs(remote));

  /** Forty digits are a whole SHA-1, or the start of a SHA-256. Only the repository can say which. */
  async function isAbbreviation(sha: string): Promise<boolean> {
    const isKnown = sha.length === SHA256_LENGTH || existsSync(join(commitsFolder(remote.url), sha));
    return !isKnown && !remote.session.offline && Object.values((await refs()).commits)[0]?.length === SHA256_LENGTH;
  }

  const resolveRef = memoize(async (ref): Promise<FoundRef> => {
    if (isFullSha(ref) && !(await isAbbreviation(ref.toLowerCase()))) return { commit: ref.toLowerCase() };
    const listed = await refs();
    const found = findRef(listed, ref);
    if (found) return found;
    const commit = mayBeSha(ref) && (await expandSha(remote, listed, ref.toLowerCase()));
    if (!commit) throw missingRef(remote.url, listed, ref);
    return { commit };
  });

  const commits = memoize((commit) => storedCommit(remote, commit));
  const snapshots = new Map<string, Promise<Snapshot>>();
  const snapshot: RemoteRepository["snapshot"] = (commit, root, needsFew = root !== ".") =>
    getOrAdd(snapshots, `${commit} ${root}`, async (version) => ({
      ...(await openCommit(commits(commit), root, needsFew ? "none" : "small")),
      version,
    }));

  return {
    remote,
    refs,
    resolveRef,
    async resolveRange(range) {
      const [listed, { highestTag }] = await Promise.all([refs(), import("./versions.js")]);
      return resolveRef(`refs/tags/${highestTag(remote.url, namesOf(listed, "tags"), range)}`);
    },
    snapshot,
  };
}

async function listRefs(remote: Remote): Promise<RefListing> {
  const cached = remote.session.offline && readMemo<RefListing>("refs", remote.url);
  if (cached) return cached.value;
  requireNetwork(remote, "the branches and git tags");
  const listing = await withBackend((git) => git.listRefs(commitsFolder(remote.url), remote));
  writeMemo("refs", remote.url, listing);
  return listing;
}

/** No server expands a short SHA, so one that is neither a tip nor in the store costs a fetch of the history. */
async function expandSha(remote: Remote, listing: RefListing, prefix: string): Promise<string | undefined> {
  const folder = commitsFolder(remote.url);
  const tips = Object.values(listing.commits);
  const known = new Set([...tips, ...(existsSync(folder) ? readdirSync(folder) : [])]);
  const matches = [...known].filter((commit) => commit.startsWith(prefix));
  if (matches.length === 1) return matches[0];
  if (!tips[0]) return undefined;
  requireNetwork(remote, `commit ${prefix}`);
  return inScratchRepository(tips[0], (dir) => withBackend((git) => git.findCommit(dir, remote, prefix)));
}
