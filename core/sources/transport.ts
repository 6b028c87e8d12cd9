/** Which repository a URL means, and what kind of place that is. */

import { normalizePath } from "../base/paths.js";
import { splitUrl } from "./git/url.js";
import { parseLocation } from "./specifier.js";

export type Transport = "folder" | "file" | "network" | "helper";

/** Git hands `name::address`, and any scheme that it does not know, to a program called `git-remote-<name>`. */
export function transportOf(url: string): Transport {
  const location = parseLocation(url);
  // On Windows, git takes `c:x` for a path and not for the host `c`.
  if (location.kind === "folder" || /^[a-z]:/i.test(url)) return "folder";
  if (/^file:/i.test(url)) return "file";
  return /^[\w+.-]*::/.test(url) || !splitUrl(location.url) ? "helper" : "network";
}

/** The same for a repository's shorthand, its HTTPS URL and its SSH URL. Only ever compared, never fetched. */
export function repositoryOf(url: string): string {
  const location = parseLocation(url);
  if (location.kind === "folder") return normalizePath(location.path);
  const plain = location.url.replace(/\/*(?:\.git)?\/*$/, "");
  const hosted = splitUrl(plain);
  if (!hosted) return plain;
  const host = hosted.host.replace(/:(?:22|80|443)$/, "");
  // GitHub ignores letter case in the names of owners and repositories.
  return `//${host}/${host === "github.com" ? hosted.path.toLowerCase() : hosted.path}`;
}

/** The same for the spellings of one URL or folder. Unlike `repositoryOf`, it tells HTTPS from SSH. */
export function canonicalUrl(url: string): string {
  const location = parseLocation(url);
  return location.kind === "git" ? location.url.replace(/(?:\.git)?\/*$/, "") : normalizePath(location.path);
}
