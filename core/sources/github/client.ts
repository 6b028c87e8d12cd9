/** GitHub's REST API. The environment's token is for one API, and is used only for the repositories of its host. */
import { request } from "@octokit/request";
import type { GitHubRepository } from "./repository.js";

export type GitHubClient = typeof request;

export const REQUEST_TIMEOUT_MS = 30_000;
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

/** The API that `GH_TOKEN` and `GITHUB_TOKEN` are for. */
export const defaultApi = (): string => process.env.GITHUB_API_URL || "https://api.github.com";

/** Whether a token may travel there. */
export function isSecure(api: string): boolean {
  return URL.canParse(api) && (new URL(api).protocol === "https:" || LOOPBACK.test(new URL(api).hostname));
}

/** The API's address, if it is that of `host`. One on this machine stands in for github.com. */
export function apiFor(host: string, written = defaultApi()): string | undefined {
  if (!URL.canParse(written)) return undefined;
  const { protocol, hostname } = new URL(written);
  const isServed = LOOPBACK.test(hostname)
    ? host === hostname || host === "github.com"
    : protocol === "https:" && [host, `api.${host}`].includes(hostname);
  return isServed ? written.replace(/\/+$/, "") : undefined;
}

/** The variables that may hold an API's token. Any API but the environment's has one of its own, as with `gh`. */
export function tokenNamesFor(api: string): string[] {
  const isOwn = URL.canParse(defaultApi()) && new URL(api).origin === new URL(defaultApi()).origin;
  return isOwn ? ["GH_TOKEN", "GITHUB_TOKEN"] : ["GH_ENTERPRISE_TOKEN"];
}

/** `undefined` without a token for it. */
export function clientAt(api: string): GitHubClient | undefined {
  const token = tokenNamesFor(api)
    .map((name) => process.env[name]?.trim())
    .find(Boolean);
  // `fetch` would quote a token that cannot be a header in its error.
  if (!token || /[^!-~]/.test(token)) return undefined;
  const headers = { authorization: `token ${token}`, "user-agent": "contexts" };
  return request.defaults({ baseUrl: api.replace(/\/+$/, ""), headers });
}

/** `undefined` without a token for the repository's host. */
export function clientFor({ host }: GitHubRepository): GitHubClient | undefined {
  const api = apiFor(host);
  return api ? clientAt(api) : undefined;
}
