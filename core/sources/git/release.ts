/** Tagging and pushing from the user's checkout, with their settings and hooks. */

import { ContextsError } from "../../base/error.js";
import type { Session } from "../../base/session.js";
import { parseRefs, type RefListing } from "./backend.js";
import type { Checkout } from "./checkout.js";
import { git } from "./command.js";
import { causeIn, unreachable } from "./failure.js";

export interface Release {
  readonly remote: string;
  readonly branch: string;
  readonly commit: string;
  readonly tag: string;
}

export async function localTags(checkout: Checkout): Promise<RefListing> {
  return parseRefs((await git(checkout.folder, ["show-ref", "--tags", "--dereference"]).tryText()) ?? "");
}

export async function remoteRefs(checkout: Checkout, remote: string, session: Session): Promise<RefListing> {
  const args = ["ls-remote", "--heads", "--tags", "--", remote];
  const { status, stdout, stderr } = await git(checkout.top, args, { session }).output();
  if (status === 0) return parseRefs(stdout.toString());
  const { message } = unreachable({ url: remote, fetchUrl: remote, session }, stderr);
  throw new ContextsError("unreachable", message, { hint: "make sure that `git fetch` works here" });
}

/** The id of a new tag object that no ref names. */
async function makeTag(checkout: Checkout, { tag, commit }: Release, message: string): Promise<string> {
  // A message makes it annotated. `--annotate` would also overrule `tag.forceSignAnnotated`.
  const args = ["tag", "--file=-", "--cleanup=whitespace", tag, commit];
  const { status, stderr } = await git(checkout.top, args, { input: message }).output();
  if (status !== 0) {
    throw new ContextsError("filesystem", `git cannot make the tag \`${tag}\`: ${causeIn(stderr)}`, {
      hint: "check git's `user.name`, `user.email` and signing settings",
    });
  }
  const id = await git(checkout.folder, ["rev-parse", "--verify", `refs/tags/${tag}`]).line();
  await git(checkout.folder, ["update-ref", "-d", `refs/tags/${tag}`, id]).text();
  return id;
}

/** The remote gets both the commit and the tag, or neither. Not even a killed push leaves the tag here alone. */
export async function pushRelease(
  checkout: Checkout,
  release: Release,
  message: string,
  session: Session,
): Promise<void> {
  const { remote, branch, commit, tag } = release;
  const id = await makeTag(checkout, release, message);
  const refspecs = [`${commit}:refs/heads/${branch}`, `${id}:refs/tags/${tag}`];
  const args = ["push", "--atomic", "--quiet", "--no-follow-tags", "--", remote, ...refspecs];
  const { status, stderr } = await git(checkout.top, args, { session }).output();
  if (status !== 0) {
    throw new ContextsError("unreachable", `cannot push \`${tag}\` to \`${remote}\`: ${causeIn(stderr)}`, {
      hint: "no tag was kept; fix that and publish again. If the branch is protected, merge your commits there first",
    });
  }
  await git(checkout.folder, ["update-ref", `refs/tags/${tag}`, id]).text();
}
