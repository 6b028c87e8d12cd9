/**
 * One spelling for each place that a source can be: `host/path` over HTTPS and SSH, `scheme://host/path` over any
 * other transport, and `./path` or `../path` for a folder. A URL that git, curl, ssh and the server might each read
 * in their own way has no identity, and so matches no pattern.
 */
import { posix, relative, resolve } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { parseLocation } from "./specifier.js";

const WITH_SCHEME = /^([a-z][a-z+]*):\/\/(?:[^/\\?#@[\]]*@)?([\w.*-]*)(?::(\d+))?\/(.*)$/i;
const SCP_LIKE = /^(?:[\w.-]+@)?([\w.*-]+):(?!\/\/)(.*)$/;
const UNCLEAR_PATH = /[\\?#%:[\];\p{Cc}]|(?:^|\/)\.{1,2}[. ]*(?:\/|$)/u;
const SECURE_PORTS: Readonly<Record<string, string>> = { https: "443", ssh: "22", "git+ssh": "22", "ssh+git": "22" };
const IGNORES_CASE = ["github.com", "gitlab.com", "bitbucket.org"];

function urlIdentity(url: string): string | undefined {
  const scp = SCP_LIKE.exec(url);
  const [, written, hostname = "", port, encoded = ""] = scp
    ? ["", "ssh", scp[1], undefined, scp[2]]
    : (WITH_SCHEME.exec(url) ?? []);
  // Git decodes an SSH URL before it looks for the host.
  const hasEncodedUser = !/^https?:/i.test(url) && /^[^/]*\/\/[^/]*%/.test(url);
  const decoded = percentDecode(encoded);
  const scheme = written?.toLowerCase();
  const unclear = UNCLEAR_PATH.test(scheme === "file" ? decoded.replace(/^[a-z]:/i, "") : decoded);
  if (!scheme || hasEncodedUser || unclear || /%2f/i.test(encoded)) return undefined;
  const host = hostname.toLowerCase().replace(/\.$/, "");
  const path = decoded
    .split("/")
    .filter(Boolean)
    .join("/")
    .replace(/\.git$/, "");
  const usualPort = SECURE_PORTS[scheme];
  const place = `${host}${port && port !== usualPort ? `:${port}` : ""}/${IGNORES_CASE.includes(host) ? path.toLowerCase() : path}`;
  return usualPort ? place : `${scheme}://${place}`;
}

function folderIdentity(path: string): string {
  const normal = posix.normalize(path.replaceAll("\\", "/")).replace(/\/$/, "");
  return /^\.{1,2}(?:\/|$)/.test(normal) ? normal : `./${normal}`;
}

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
