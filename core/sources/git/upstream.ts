/** A branch of the user's checkout and its remotes, reached with their settings and hooks. */

import { ContextsError } from "../../base/error.js";
import type { Session } from "../../base/session.js";
import type { Checkout } from "./checkout.js";
import { gitOutput, requireGitOutput } from "./checkout.js";
import { causeIn } from "./failure.js";
import { type GitOutput, runGit } from "./run.js";
import { strictGitLines } from "./strict.js";

export interface Upstream {
  readonly remote: string;
  /** Its name there. */
  readonly branch: string;
}

export async function runOnRemote(checkout: Checkout, args: readonly string[], session: Session): Promise<GitOutput> {
  if (session.interactive) session.onProgress?.({ kind: "prompting" });
  const env = session.interactive ? undefined : { GIT_TERMINAL_PROMPT: "0" };
  return (await runGit(args, { cwd: checkout.top, env })) ?? { status: 1, stdout: Buffer.alloc(0), stderr: "" };
}

/** Where a plain `git push` would go (git-config(1), `branch.<name>.remote`). */
export async function pushRemoteOf(checkout: Checkout, branch: string): Promise<string | undefined> {
  for (const key of [`branch.${branch}.pushRemote`, "remote.pushDefault", `branch.${branch}.remote`]) {
    const remote = (await gitOutput(checkout, ["config", "--get", key]))?.trim();
    if (remote && remote !== ".") return remote;
  }
  const remotes = (await requireGitOutput(checkout, ["remote"])).split("\n").filter(Boolean);
  return remotes.length === 1 ? remotes[0] : remotes.find((remote) => remote === "origin");
}

export async function upstreamOf(checkout: Checkout, branch: string): Promise<Upstream | undefined> {
  const setting = async (key: string): Promise<string | undefined> =>
    (await strictGitLines(checkout, ["config", `branch.${branch}.${key}`]))[0];
  const [remote, ref] = await Promise.all([setting("remote"), setting("merge")]);
  return remote && remote !== "." && ref ? { remote, branch: ref.replace(/^refs\/heads\//, "") } : undefined;
}

const trackingRefOf = ({ remote, branch }: Upstream): string => `refs/remotes/${remote}/${branch}`;

export async function fetchUpstream(checkout: Checkout, upstream: Upstream, session: Session): Promise<void> {
  const { remote, branch } = upstream;
  const refspec = `+refs/heads/${branch}:${trackingRefOf(upstream)}`;
  const args = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", remote, refspec];
  const { status, stderr } = await runOnRemote(checkout, args, session);
  if (status === 0) return;
  throw new ContextsError("unreachable", `cannot fetch \`${branch}\` from \`${remote}\`: ${causeIn(stderr)}`, {
    hint: `make sure that \`git fetch ${remote} ${branch}\` works, or merge here with \`--merge --offline\``,
  });
}

/** As of the last fetch. */
export async function upstreamTip(checkout: Checkout, upstream: Upstream): Promise<string | undefined> {
  return (await strictGitLines(checkout, ["rev-parse", "--verify", `${trackingRefOf(upstream)}^{commit}`]))[0];
}

/** Never by force. */
export async function pushCommit(
  checkout: Checkout,
  commit: string,
  { remote, branch }: Upstream,
  session: Session,
): Promise<void> {
  const args = ["push", "--quiet", "--no-follow-tags", "--", remote, `${commit}:refs/heads/${branch}`];
  const { status, stderr } = await runOnRemote(checkout, args, session);
  if (status === 0) return;
  throw new ContextsError("unreachable", `cannot push \`${branch}\` to \`${remote}\`: ${causeIn(stderr)}`, {
    hint: /fetch first|non-fast-forward/.test(stderr)
      ? `\`${remote}\` has other commits on \`${branch}\`: merge them into the branch here, or delete it there`
      : "make sure that `git push` works here",
  });
}

/** As it was written, which `insteadOf` may lead to a mirror. Empty if there is no such remote. */
export async function urlOfRemote(checkout: Checkout, remote: string): Promise<string> {
  return (await strictGitLines(checkout, ["config", `remote.${remote}.url`]))[0] ?? "";
}
