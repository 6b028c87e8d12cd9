import { ContextsError } from "../../base/error.js";
import type { GitHubClient } from "./client.js";

interface Page<T> {
  readonly data: readonly T[];
  readonly headers: { readonly link?: string };
}

const unusable = (what: string): ContextsError =>
  new ContextsError("unreachable", `GitHub's answer ${what}`, { hint: "check the API's address, and any proxy" });

/** The entries of a page and of those after it. A link that would take the token to another server is an error. */
export async function allPages<T>(client: GitHubClient, first: Page<T> | Promise<Page<T>>): Promise<T[]> {
  const { origin } = new URL(client.endpoint.DEFAULTS.baseUrl);
  const [entries, visited] = [[] as T[], new Set<string>()];
  for (let page = await first; ; ) {
    if (!Array.isArray(page.data)) throw unusable("is not a list");
    entries.push(...page.data);
    const link = /<([^>]+)>;\s*rel="next"/.exec(page.headers.link ?? "")?.[1];
    if (!link) return entries;
    const next = new URL(link, origin);
    if (next.origin !== origin) throw unusable(`has its next page on another server, \`${next.origin}\``);
    if (visited.has(link)) throw unusable("has pages that go round in a circle");
    visited.add(link);
    // As parameters, since Octokit takes `:word` in an address for a placeholder.
    page = await client(`GET ${origin}${next.pathname}`, Object.fromEntries(next.searchParams));
  }
}
