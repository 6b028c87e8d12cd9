/** Which commit becomes which version on which remote, or why it may not. */
import semver from "semver";
import type { PublishResult } from "../../../schema/generated/output/publish.js";
import type { OfferedItemChange } from "../../../schema/generated/output/review.js";
import type { Finding } from "../../../schema/generated/output.js";
import { ContextsError } from "../../base/error.js";
import type { Session } from "../../base/session.js";
import { quoteAll } from "../../base/words.js";
import { itemId } from "../../formats/items/item-id.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { offersFiles } from "../../formats/manifest/manifest.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { git, splitPaths } from "../../sources/git/command.js";
import { headCommit, isInHistory, isShallow, UNSHALLOW } from "../../sources/git/history.js";
import { localTags, type Release, remoteRefs } from "../../sources/git/release.js";
import { pushRemoteOf } from "../../sources/git/upstream.js";
import { namesOf } from "../../sources/refs.js";
import { versionsAmong } from "../../sources/versions.js";
import type { SourceVersion } from "../review/source-version.js";

export interface ReleasePlan extends Release {
  readonly previous?: { readonly tag: string; readonly commit: string };
}

export type Bump = PublishResult["bump"];

/** The git tags that are releases, newest first. No range without a prerelease reaches one, so those do not count. */
function releasesAmong(tags: readonly string[]): string[] {
  return versionsAmong(tags).filter((tag) => !semver.prerelease(tag));
}

/** With a `v`, unless the repo's versions go without. */
function nextTag(tags: readonly string[], bump: Bump): string {
  const [latest] = releasesAmong(tags);
  const model = latest ?? versionsAmong(tags)[0] ?? "v";
  return `${model.startsWith("v") ? "v" : ""}${semver.inc(latest ?? "0.0.0", bump)}`;
}

function refusal(message: string, hint: string): ContextsError {
  return new ContextsError("not-releasable", message, { hint });
}

async function requireClean(checkout: Checkout): Promise<void> {
  const status = await git(checkout, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal"]).run();
  const dirty = splitPaths(status.toString()).map((entry) => entry.slice("XY ".length));
  if (dirty.length > 0) throw refusal(`there are uncommitted changes: ${quoteAll(dirty)}`, "commit or stash them");
}

async function findDestination(checkout: Checkout): Promise<Pick<Release, "branch" | "remote">> {
  const branch = (await git(checkout.folder, ["symbolic-ref", "--quiet", "HEAD"]).tryText())
    ?.trim()
    .slice("refs/heads/".length);
  if (!branch) throw refusal("`HEAD` is on no branch", "go to the branch to release with `git switch`");
  const remote = await pushRemoteOf(checkout, branch);
  if (remote) return { branch, remote };
  throw refusal(`\`${branch}\` has no remote to publish to`, "add one with `git remote add origin <url>`");
}

export async function planRelease(checkout: Checkout, bump: Bump, session: Session): Promise<ReleasePlan> {
  await requireClean(checkout);
  const commit = await headCommit(checkout);
  const { branch, remote } = await findDestination(checkout);
  const [here, there] = await Promise.all([localTags(checkout), remoteRefs(checkout, remote, session)]);

  const tip = there.commits[`refs/heads/${branch}`];
  if (tip && !(await isInHistory(checkout, tip, commit))) {
    throw refusal(`\`${branch}\` is behind \`${remote}\``, "bring it up to date with `git pull`");
  }

  // Where the two disagree about a tag, projects see the remote's.
  const commits = { ...here.commits, ...there.commits };
  const tags = namesOf({ commits }, "tags");
  const releases = releasesAmong(tags).map((tag) => ({ tag, commit: commits[`refs/tags/${tag}`] as string }));
  const released = releases.find((release) => release.commit === commit)?.tag;
  if (released) {
    const unpushed = `\`${remote}\` lacks that tag: push it, or delete it with \`git tag -d\``;
    const hint = `refs/tags/${released}` in there.commits ? "commit a change first" : unpushed;
    throw refusal(`this commit is already released as \`${released}\``, hint);
  }

  const [previous] = releases;
  if (previous && !(await isInHistory(checkout, previous.commit, commit))) {
    throw refusal(
      `the latest version, \`${previous.tag}\`, is not in the history of \`${branch}\` here`,
      isShallow(checkout) ? UNSHALLOW : "fetch and merge it, or the next version would undo its changes",
    );
  }
  return { remote, branch, commit, tag: nextTag(tags, bump), previous };
}

/** Before 1.0.0, a range such as `^0.2.0` stops at the next minor version too. */
export function removalWarnings(items: readonly OfferedItemChange[], bump: Bump, previous = "0.0.0"): Finding[] {
  const breaking = semver.major(previous) === 0 ? "minor" : "major";
  const removed = items.filter(({ status }) => status === "removed").map(itemId);
  if (removed.length === 0 || bump === "major" || bump === breaking) return [];
  const message = `this version removes ${quoteAll(new Set(removed))}, which projects that follow a range will lose`;
  return [
    {
      code: "removed-item",
      severity: "warning",
      message,
      hint: `\`contexts publish ${breaking}\` leaves them on the old version`,
    },
  ];
}

/** A tag on an application's repo may well start its deployment. */
export function refuseProject({ snapshot, manifest, nodes }: SourceVersion): void {
  if (!snapshot.has(LOCK_NAME) || offersFiles(manifest) || nodes.size > 0) return;
  throw new ContextsError("usage", "this project installs context, and offers none to publish", {
    hint: "name the source's folder with `-C`",
  });
}
