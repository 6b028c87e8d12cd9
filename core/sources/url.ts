/** The two ways to write a remote repository: as a URL, and as scp does (git-clone(1), "GIT URLS"). */
import { unescape as percentDecode } from "node:querystring";
import { parseLocation } from "./specifier.js";

export type Transport = "folder" | "file" | "network" | "helper";

export interface GitUrl {
  /** In lower case, as the host is. */
  readonly scheme: string;
  readonly host: string;
  readonly port?: string;
  /** Decoded, and without `.git` or a `/` at either end. */
  readonly path: string;
}

const NETWORK_URL = /^(?:(?:https?|git|ssh|git\+ssh|ssh\+git):\/\/[^/]|(?:[^/]*@)?[^/:]+:(?!\/\/))/;
const WITH_SCHEME = /^([a-z][a-z+]*):\/\/(?:[^/\\?#@[\]]*@)?([\w.*-]*)(?::(\d+))?\/(.*)$/i;
const SCP_LIKE = /^(?:[\w.-]+@)?([\w.*-]+):(?!\/\/)(.*)$/;
const AMBIGUOUS_PATH = /[\\?#%:[\];\p{Cc}]|(?:^|\/)\.{1,2}[. ]*(?:\/|$)/u;

/** `undefined` for a URL that git, curl, ssh and the server might each read in their own way. */
export function parseGitUrl(url: string): GitUrl | undefined {
  const scp = SCP_LIKE.exec(url);
  const [, written, host = "", port, encoded = ""] = scp
    ? ["", "ssh", scp[1], undefined, scp[2]]
    : (WITH_SCHEME.exec(url) ?? []);
  // Git decodes an SSH URL before it looks for the host.
  const hasEncodedUser = !/^https?:/i.test(url) && /^[^/]*\/\/[^/]*%/.test(url);
  const decoded = percentDecode(encoded);
  const scheme = written?.toLowerCase();
  const isAmbiguous = AMBIGUOUS_PATH.test(scheme === "file" ? decoded.replace(/^[a-z]:/i, "") : decoded);
  if (!scheme || hasEncodedUser || isAmbiguous || /%2f/i.test(encoded)) return undefined;
  const path = decoded.split("/").filter(Boolean).join("/");
  return { scheme, host: host.toLowerCase().replace(/\.$/, ""), port, path: path.replace(/\.git$/, "") };
}

/** Git hands `name::address`, and any scheme that it does not know, to a program called `git-remote-<name>`. */
export function transportOf(url: string): Transport {
  const location = parseLocation(url);
  // On Windows, git takes `c:x` for a path and not for the host `c`.
  if (location.kind === "folder" || /^[a-z]:/i.test(url)) return "folder";
  if (/^file:/i.test(url)) return "file";
  return /^[\w+.-]*::/.test(url) || !NETWORK_URL.test(location.url) ? "helper" : "network";
}
