import { ContextsError } from "../../base/error.js";
import { type GitHubClient, REQUEST_TIMEOUT_MS } from "./client.js";
import type { GitHubRepository } from "./repository.js";

export interface PullRequest {
  readonly title: string;
  readonly body: string;
  /** A branch of the same repository, or `owner:branch` for one of a fork. */
  readonly head: string;
  readonly base: string;
}

/** The address of the branch's open pull request, which is opened if there is none. */
export async function openPullRequest(
  client: GitHubClient,
  { owner, repo }: GitHubRepository,
  pull: PullRequest,
): Promise<string> {
  const common = { owner, repo, request: { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) } };
  try {
    return (await client("POST /repos/{owner}/{repo}/pulls", { ...common, ...pull })).data.html_url;
  } catch (cause) {
    const { status, message } = cause as Error & { status?: number };
    // This filter always wants the owner. No branch has a colon in its name.
    const head = pull.head.includes(":") ? pull.head : `${owner}:${pull.head}`;
    const open =
      status === 422 &&
      (await client("GET /repos/{owner}/{repo}/pulls", { ...common, head, base: pull.base }).catch(() => {}));
    if (open && open.data[0]) return open.data[0].html_url;
    throw new ContextsError("unreachable", `GitHub opened no pull request in \`${owner}/${repo}\`: ${message}`, {
      hint: "the token needs write access to that repository's pull requests",
      cause,
    });
  }
}
