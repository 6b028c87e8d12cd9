/** Which GitHub repository a git URL names. */
import { withoutCredentials } from "../specifier.js";
import { parseGitUrl } from "../url.js";

export interface GitHubRepository {
  /** Without a port. */
  readonly host: string;
  readonly owner: string;
  readonly repo: string;
}

/** Any host may be GitHub Enterprise, so this goes by the URL's shape alone. */
export function repositoryAt(url: string): GitHubRepository | undefined {
  const { host, path = "" } = parseGitUrl(withoutCredentials(url)) ?? {};
  const [, owner, repo] = /^([\w.-]+)\/([\w.-]+?)(?:\.git)?$/i.exec(path) ?? [];
  return host && owner && repo ? { host: host.replace(/^(?:www|ssh)\.(?=github\.com$)/, ""), owner, repo } : undefined;
}

/** The page on which a person opens a pull request. */
export function compareUrl({ host, owner, repo }: GitHubRepository, base: string, head: string): string {
  const range = [base, head].map((branch) => branch.split("/").map(encodeURIComponent).join("/")).join("...");
  return `https://${host}/${owner}/${repo}/compare/${range}?expand=1`;
}
