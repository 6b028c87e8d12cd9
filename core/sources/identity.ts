/** Whether two URLs name the same repository. What these functions give is only ever compared, never fetched. */
import { posix, relative, resolve } from "node:path";
import { normalizePath } from "../base/paths.js";
import { parseLocation } from "./specifier.js";
import { type GitUrl, parseGitUrl, transportOf } from "./url.js";

const SECURE_PORTS: Readonly<Record<string, string>> = { https: "443", ssh: "22", "git+ssh": "22", "ssh+git": "22" };
const DEFAULT_PORTS: Readonly<Record<string, string>> = { ...SECURE_PORTS, http: "80" };

/** These hosts find a repository by its name in any letter case. On another, two spellings may have two owners. */
const IGNORES_CASE = ["github.com", "gitlab.com", "bitbucket.org"];

function hostAndPath({ scheme, host, port, path }: GitUrl): string {
  const authority = port && port !== DEFAULT_PORTS[scheme] ? `${host}:${port}` : host;
  return `${authority}/${IGNORES_CASE.includes(host) ? path.toLowerCase() : path}`;
}

/** The same for the spellings of one URL or folder. It tells HTTPS from SSH. */
export function canonicalUrl(url: string): string {
  const location = parseLocation(url);
  if (location.kind === "folder") return normalizePath(location.path);
  const plain = location.url.replace(/\/*(?:\.git)?\/*$/, "");
  return IGNORES_CASE.includes(parseGitUrl(plain)?.host ?? "") ? plain.toLowerCase() : plain;
}

/** The same for a repository's shorthand and for its URLs over any network transport. */
export function repositoryOf(url: string): string {
  const canonical = canonicalUrl(url);
  const parsed = transportOf(url) === "network" && parseGitUrl(canonical);
  return parsed ? `//${hostAndPath(parsed)}` : canonical;
}

function urlIdentity(url: string): string | undefined {
  const parsed = parseGitUrl(url);
  return parsed && `${SECURE_PORTS[parsed.scheme] ? "" : `${parsed.scheme}://`}${hostAndPath(parsed)}`;
}

function folderIdentity(path: string): string {
  const normal = posix.normalize(path.replaceAll("\\", "/")).replace(/\/$/, "");
  return /^\.{1,2}(?:\/|$)/.test(normal) ? normal : `./${normal}`;
}

/**
 * What a policy's patterns are matched against: `host/path` over HTTPS and SSH, `scheme://host/path` over any other
 * transport, and `./path` or `../path` for a folder. An ambiguous URL has no identity, and so matches no pattern.
 */
export function identityOf(url: string, root: string): string | undefined {
  const location = parseLocation(url);
  if (location.kind === "git") return urlIdentity(location.fetchUrl);
  return folderIdentity(relative(root, resolve(root, location.path)));
}

/** A pattern is written as a source is, or as `host/path`. `undefined` if it is neither. */
export function patternIdentity(pattern: string): string | undefined {
  if (/^\.{1,2}(?:[\\/]|$)/.test(pattern)) return folderIdentity(pattern);
  if (/^[\w*-]+\/[^/]+$/.test(pattern)) return urlIdentity(`https://github.com/${pattern}`);
  return urlIdentity(/^[\w.*-]+(?::\d+)?\//.test(pattern) ? `https://${pattern}` : pattern);
}

/** `*` stands for part of one name, and `**` for one or more whole names. Neither stands for `.` or `..`. */
export function matchesPattern(pattern: string, identity: string): boolean {
  const name = String.raw`(?!\.{1,2}(?:/|$))`;
  const segments = patternIdentity(pattern)
    ?.split("/")
    .map((segment) => {
      if (segment === "**") return `${name}[^/:]+(?:/${name}[^/:]+)*`;
      const literal = segment.replaceAll(/[^\w*]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`);
      return segment.includes("*") ? name + literal.replaceAll(/\*+/g, "[^/:]*") : literal;
    });
  return segments !== undefined && new RegExp(`^${segments.join("/")}$`).test(identity);
}
