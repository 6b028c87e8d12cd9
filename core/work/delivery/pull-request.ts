import type { RunRepository } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { upstreamOf, urlOfRemote } from "../../sources/git/upstream.js";
import { apiFor, clientFor } from "../../sources/github/client.js";
import { openPullRequest } from "../../sources/github/pull-request.js";
import { compareUrl, type GitHubRepository, repositoryAt } from "../../sources/github/repository.js";
import type { RunContext } from "../execution/run-context.js";
import { locationOf } from "../worktrees/run-branch.js";
import { describePullRequest } from "./pull-request-text.js";

async function onGitHub(origin: Checkout, remote: string): Promise<GitHubRepository | undefined> {
  const repository = repositoryAt(await urlOfRemote(origin, remote));
  return repository && (repository.host === "github.com" || apiFor(repository.host)) ? repository : undefined;
}

/** If the branch was pushed, records its pull request or, without a token, the page that opens one. */
export async function openPullRequestFor(runContext: RunContext, entry: RunRepository): Promise<void> {
  const shipment = entry.shipped;
  if (!shipment?.remote || shipment.pullRequest) return;
  const { origin } = locationOf(runContext, entry);
  const upstream = await upstreamOf(origin, entry.base);
  const { remote, branch: base } = upstream ?? { remote: shipment.remote, branch: entry.base };
  const [target, fork] = await Promise.all([onGitHub(origin, remote), onGitHub(origin, shipment.remote)]);
  if (!target || !fork) return;
  const head = fork.owner === target.owner ? entry.branch : `${fork.owner}:${entry.branch}`;
  shipment.compareUrl = compareUrl(target, base, head);
  const client = clientFor(target);
  if (!client) return;
  const pull = { ...(await describePullRequest(runContext.run.record, runContext.approvedPlan)), head, base };
  shipment.pullRequest = await openPullRequest(client, target, pull).catch((cause: ContextsError) => {
    const hint = `${cause.hint}\n\`${entry.branch}\` is pushed, so you can also open one at ${shipment.compareUrl}`;
    throw new ContextsError(cause.code, cause.message, { hint, cause });
  });
}
