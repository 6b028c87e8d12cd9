/** Which GitHub repository a git URL names. */
import { splitUrl } from "../git/url.js";

export interface GitHubRepository {
  /** Without a port. */
  readonly host: string;
  readonly owner: string;
  readonly repo: string;
}

/** Any host may be GitHub Enterprise, so this goes by the URL's shape alone. */
export function repositoryAt(url: string): GitHubRepository | undefined {
  const hosted = splitUrl(url.replace(/^[\w+]+:\/\//, (scheme) => scheme.toLowerCase()));
  const host = hosted?.host.replace(/:\d+$/, "").replace(/^(?:www|ssh)\.(?=github\.com$)/, "");
  const [, owner, repo] = /^([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/i.exec(hosted?.path ?? "") ?? [];
  return host && !host.includes(":") && owner && repo ? { host, owner, repo } : undefined;
}

/** The page on which a person opens a pull request. */
export function compareUrl({ host, owner, repo }: GitHubRepository, base: string, head: string): string {
  const range = [base, head].map((branch) => branch.split("/").map(encodeURIComponent).join("/")).join("...");
  return `https://${host}/${owner}/${repo}/compare/${range}?expand=1`;
}
