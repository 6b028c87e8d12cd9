/** A branch of the user's checkout and its remotes, reached with their settings and hooks. */

import { ContextsError } from "../../base/error.js";
import type { Session } from "../../base/session.js";
import { type Checkout, readConfig } from "./checkout.js";
import { git } from "./command.js";
import { causeIn } from "./failure.js";
import { findCommit } from "./history.js";

export interface Upstream {
  readonly remote: string;
  /** Its name there. */
  readonly branch: string;
}

/** Where a plain `git push` would go (git-config(1), `branch.<name>.remote`). */
export async function pushRemoteOf(checkout: Checkout, branch: string): Promise<string | undefined> {
  for (const key of [`branch.${branch}.pushRemote`, "remote.pushDefault", `branch.${branch}.remote`]) {
    const remote = await readConfig(checkout.folder, key);
    if (remote && remote !== ".") return remote;
  }
  const remotes = (await git(checkout.folder, ["remote"]).text()).split("\n").filter(Boolean);
  return remotes.length === 1 ? remotes[0] : remotes.find((remote) => remote === "origin");
}

export async function upstreamOf(checkout: Checkout, branch: string): Promise<Upstream | undefined> {
  const setting = (key: string): Promise<string | undefined> => readConfig(checkout.top, `branch.${branch}.${key}`);
  const [remote, ref] = await Promise.all([setting("remote"), setting("merge")]);
  return remote && remote !== "." && ref ? { remote, branch: ref.replace(/^refs\/heads\//, "") } : undefined;
}

const trackingRefOf = ({ remote, branch }: Upstream): string => `refs/remotes/${remote}/${branch}`;

export async function fetchUpstream(checkout: Checkout, upstream: Upstream, session: Session): Promise<void> {
  const { remote, branch } = upstream;
  const refspec = `+refs/heads/${branch}:${trackingRefOf(upstream)}`;
  const args = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", remote, refspec];
  const { status, stderr } = await git(checkout.top, args, { session }).output();
  if (status === 0) return;
  throw new ContextsError("unreachable", `cannot fetch \`${branch}\` from \`${remote}\`: ${causeIn(stderr)}`, {
    hint: `make sure that \`git fetch ${remote} ${branch}\` works, or merge here with \`--merge --offline\``,
  });
}

/** As of the last fetch. */
export function upstreamTip(checkout: Checkout, upstream: Upstream): Promise<string | undefined> {
  return findCommit(checkout, trackingRefOf(upstream));
}

/** Never by force. */
export async function pushCommit(checkout: Checkout, commit: string, to: Upstream, session: Session): Promise<void> {
  const { remote, branch } = to;
  const args = ["push", "--quiet", "--no-follow-tags", "--", remote, `${commit}:refs/heads/${branch}`];
  const { status, stderr } = await git(checkout.top, args, { session }).output();
  if (status === 0) return;
  throw new ContextsError("unreachable", `cannot push \`${branch}\` to \`${remote}\`: ${causeIn(stderr)}`, {
    hint: /fetch first|non-fast-forward/.test(stderr)
      ? `\`${remote}\` has other commits on \`${branch}\`: merge them into the branch here, or delete it there`
      : "make sure that `git push` works here",
  });
}

/** As it was written, which `insteadOf` may lead to a mirror. Empty if there is no such remote. */
export async function urlOfRemote(checkout: Checkout, remote: string): Promise<string> {
  return (await git(checkout, ["config", `remote.${remote}.url`]).lines())[0] ?? "";
}
