/** Whether a locked pin is one that its request could have given. Deriving the lock again takes the pins on trust. */
import { getOwn } from "../../base/records.js";
import { followedRequest, type LockedSource } from "../../formats/lock/lock.js";
import type { SourceOpener } from "../../sources/open.js";
import { isAncestor } from "../../sources/provenance.js";
import { findRef, isFullSha, mayBeSha, splitTreePath } from "../../sources/refs.js";
import type { RemoteRepository } from "../../sources/repository.js";
import { parseLocation } from "../../sources/specifier.js";
import { isInRange } from "../../sources/versions.js";

async function refFault(
  repository: RemoteRepository,
  ref: string,
  commit: string,
  resolved?: string,
): Promise<string | undefined> {
  if (isFullSha(ref)) return ref.toLowerCase() === commit && !resolved ? undefined : `is not the commit \`${ref}\``;
  const listing = await repository.refs();
  const found = findRef(listing, ref);
  if (!found) {
    const isPrefix = mayBeSha(ref) && commit.startsWith(ref.toLowerCase());
    return isPrefix ? undefined : `cannot be \`${ref}\`, which the repository does not have`;
  }
  // The default branch may have been renamed since.
  if (ref !== "HEAD" && found.resolved !== resolved) return `is recorded as \`${resolved}\`, not \`${found.resolved}\``;
  if (found.commit === commit) return undefined;
  const isTag = ref !== "HEAD" && getOwn(listing.commits, `refs/tags/${found.resolved}`) === found.commit;
  if (isTag) return `is not what the git tag \`${found.resolved}\` names now, ${found.commit.slice(0, 12)}`;
  return (await isAncestor(repository, commit, found.commit))
    ? undefined
    : `is not in the history of \`${found.resolved ?? ref}\``;
}

/** Why the pin is wrong, as the end of a sentence that starts with it. */
export async function pinFault(
  opener: SourceOpener,
  repository: RemoteRepository,
  source: LockedSource,
): Promise<string | undefined> {
  const { commit, resolved, root } = source;
  const request = followedRequest(source);
  const location = parseLocation(request.url);
  const isWorkingTree = location.kind === "folder" && (await opener.pin(request)).commit === undefined;
  if (isWorkingTree) {
    return (commit ?? resolved ?? root) === undefined ? undefined : "is of git, but the source is a working tree";
  }
  if (commit === undefined || !isFullSha(commit)) return "is no full commit SHA";
  const treePath = location.kind === "git" && location.treePath;
  const pasted = treePath ? splitTreePath(await repository.refs(), treePath) : undefined;
  if (root !== pasted?.root) return "is for another folder of the repository than its URL names";
  if (request.version === undefined) {
    return refFault(repository, request.ref ?? pasted?.ref ?? "HEAD", commit, resolved);
  }
  if (resolved === undefined || !isInRange(resolved, request.version)) {
    return `is not in the range \`${request.version}\``;
  }
  return refFault(repository, `refs/tags/${resolved}`, commit, resolved);
}
