/** Who may write to a repository, who may read it, and which teams the account is in. */

import { ContextsError } from "../../base/error.js";
import type { GitHubClient } from "./client.js";
import { allPages } from "./pages.js";
import type { GitHubRepository } from "./repository.js";
import { errorResponseOf, isPermanentFailure, unlessStatus } from "./throttle.js";

type RepoName = Pick<GitHubRepository, "owner" | "repo">;
type Summary = { private?: boolean; full_name?: string };

/** A comment's `author_association` does not tell: a member or a collaborator may only be able to read. */
export async function canWrite(client: GitHubClient, { owner, repo }: RepoName, username: string): Promise<boolean> {
  const call = client("GET /repos/{owner}/{repo}/collaborators/{username}/permission", { owner, repo, username });
  return ["admin", "write"].includes((await unlessStatus([404], call))?.data.permission ?? "");
}

/** As `org/team` in lower case, with their parents, whose requests reach them too. This route takes the `repo` scope. */
export async function readOwnTeams(client: GitHubClient): Promise<string[]> {
  const teams = await allPages(client, client("GET /user/teams", { per_page: 100 })).catch((cause: unknown) => {
    if (!isPermanentFailure(cause) && errorResponseOf(cause).status !== 404) throw cause;
    throw new ContextsError("unreachable", "a team was asked for a review, and the token may not list its teams", {
      hint: "use a classic token with the `repo` or `read:org` scope, authorized for any single sign-on",
      cause,
    });
  });
  return teams.flatMap(({ organization, slug, parent }) =>
    [slug, ...(parent ? [parent.slug] : [])].map((name) => `${organization.login}/${name}`.toLowerCase()),
  );
}

/** `undefined` if there is none that the token may see. */
async function readRepository(client: GitHubClient, { owner, repo }: RepoName): Promise<Summary | undefined> {
  return (await unlessStatus([404], client("GET /repos/{owner}/{repo}", { owner, repo })))?.data;
}

/** False unless GitHub says so. */
export async function isPrivate(client: GitHubClient, named: RepoName): Promise<boolean> {
  return (await readRepository(client, named))?.private === true;
}

export function namedBy(slug: string): RepoName {
  const [owner = "", repo = ""] = slug.split("/");
  return { owner, repo };
}

/** GitHub redirects a repository's old name, but its notifications and webhooks carry only the new one. */
export async function requireRepository(client: GitHubClient, slug: string): Promise<void> {
  const found = await readRepository(client, namedBy(slug));
  if (!found) {
    throw new ContextsError("unreachable", `GitHub has no \`${slug}\` that the token may see`, {
      hint: "check its name under `inbox.repos`, and that the token has the `repo` scope and its account has access",
    });
  }
  if (found.full_name && found.full_name.toLowerCase() !== slug) {
    throw new ContextsError("unreachable", `\`${slug}\` has moved to \`${found.full_name}\``, {
      hint: "put the new name under `inbox.repos`",
    });
  }
}
