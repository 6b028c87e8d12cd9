/** Where a source is, as people write it. `status` loads this module, so it stays clear of git and semver. */
import { homedir } from "node:os";
import { isAbsolute, join, relative, resolve } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { ContextsError } from "../base/error.js";
import { isFolder, statOf } from "../base/files.js";
import { findCheckout, gitFoldersOf } from "./git/checkout.js";

export type SourceLocation =
  | { readonly kind: "folder"; readonly path: string }
  | {
      readonly kind: "git";
      /** Safe to print and store. */
      readonly url: string;
      /** May hold credentials. */
      readonly fetchUrl: string;
      /** `<ref>/<path>` of a pasted tree URL. Only the repository's refs can tell where the ref ends. */
      readonly treePath?: string;
    };

const EXPLICIT_PATH = /^(?:(?:\.{1,2}|~)(?:[\\/]|$)|[\\/]|[a-z]:[\\/])/i;
const SHORTHAND = /^([a-z\d][\w-]*\/(?!\.+$)[\w.-]+?)(?:\.git)?$/i;
/** Git's own rule: a colon before the first slash. */
const GIT_URL = /^[^/\\]+:/;
const OPTION_AS_HOST = /^(?:[a-z][\w+.-]*:\/\/)?(?:[^/]*@)?\[?(?:-|%2d)/i;
const GITLAB_TREE = /^(https?:\/\/[^?#]+?)(?:\.git)?\/-\/tree\/([^?#]+)/i;
const GITHUB_TREE = /^(https?:\/\/[^/]+\/[^/]+\/[^/]+?)(?:\.git)?\/tree\/(?!.*\.git$)([^?#]+)/i;
const FILE_PAGE = /^(https?:\/\/[^?#]+?\/-|https?:\/\/[^/]+\/[^/]+\/[^/]+)\/blob\/(?!.*\.git$)([^?#]+)/i;
/** Hosts whose URLs people type without the scheme. */
const KNOWN_HOST = /^(?:www\.)?(?=(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)\/)/i;

/** Servers refuse longer ones, and resolving a path or matching a tree URL takes quadratic time. */
const LONGEST_URL = 8192;
const HTTP_QUERY = /^(\s*[\w+.:-]*https?:\/\/[^?#]*)\?([^#]*)/i;
const SECRET_PARAMETER = /^[^=]*(?:token|secret|key|pass|auth|sig|jwt|credential)/i;

const FORMS = "a source is `owner/repo`, a git URL, or a folder such as `./contexts`";

/** Reads the `url` of a manifest or a lock, without looking at the disk. */
export function parseLocation(url: string): SourceLocation {
  const fault = faultOf(url);
  // The URL is not quoted: where it is malformed, there is no telling which part is a secret.
  if (fault) throw new ContextsError("invalid-source", `a source's URL ${fault}`, { hint: FORMS });

  const slug = SHORTHAND.exec(url)?.[1];
  if (slug) return gitLocation(`https://github.com/${slug}.git`);
  if (EXPLICIT_PATH.test(url) || !GIT_URL.test(url)) return { kind: "folder", path: url.replaceAll("\\", "/") };

  const [, repository, treePath] = GITLAB_TREE.exec(url) ?? GITHUB_TREE.exec(url) ?? [];
  if (!repository || !treePath) return gitLocation(url);
  return { ...gitLocation(`${repository}.git`), treePath: percentDecode(treePath).replace(/\/+$/, "") };
}

function faultOf(url: string): string | undefined {
  if (url.length > LONGEST_URL) return `is longer than ${LONGEST_URL} characters`;
  if (url.trim() === "") return "is empty";
  if (/\p{Cc}/u.test(url)) return "holds a control character";
  if (/^(?:ext|fd):(?::|\/\/)/i.test(url)) return "uses git's `ext` or `fd` transport, which can run commands";
  if (OPTION_AS_HOST.test(url)) return "or its host starts with `-`, which git would take for an option";
  if (/^https?:\/\//i.test(url) && !URL.canParse(url)) {
    return "is malformed (in a password, `/`, `#` and `?` must be percent-encoded)";
  }
  return undefined;
}

function gitLocation(fetchUrl: string): SourceLocation & { kind: "git" } {
  return { kind: "git", url: withoutCredentials(fetchUrl), fetchUrl };
}

/** Over HTTP a user name alone is often a token, so it goes too. SSH needs its user. A URL may follow `helper::`. */
export function withoutCredentials(url: string): string {
  return url
    .replace(/^(\s*[\w+.:-]*https?:\/\/)[^/]*@/i, "$1")
    .replace(/^([a-z][\w+.:-]*:\/\/[^/:@]*):[^/]*@/i, "$1@")
    .replace(HTTP_QUERY, (_, base: string, query: string) => {
      // The rest stays, since a server may name its repositories by a query.
      const kept = query.split("&").filter((parameter) => !SECRET_PARAMETER.test(parameter));
      return kept.length > 0 ? `${base}?${kept.join("&")}` : base;
    });
}

/** What someone probably meant by words that are no folder. */
function likelyForm(written: string): string | undefined {
  const [, slug = "", wanted] = /^([^@]+)@(.+)$/.exec(written) ?? [];
  if (SHORTHAND.test(slug)) return `a ref or range follows \`#\`: write \`'${slug}#${wanted}'\``;
  return /^[a-z\d-]+(?:\.[a-z\d-]+)+\/[^/]+\/./i.test(written)
    ? `for a git URL, write \`https://${written}\``
    : undefined;
}

function refuseFilePage(url: string): void {
  const [, repository, filePath] = FILE_PAGE.exec(url) ?? [];
  if (!filePath) return;
  const folder = `${repository}/tree/${filePath.replace(/\/[^/]*$/, "")}`;
  throw new ContextsError("invalid-source", `\`${url}\` is the page of one file, and a source is a folder`, {
    hint: `name the folder that has the \`contexts.yml\` or the root \`NODE.md\`, such as \`${folder}\``,
  });
}

function sparseHint(absentFolder: string): string | undefined {
  const checkout = findCheckout(absentFolder);
  const isSparse = checkout && statOf(join(gitFoldersOf(checkout).own, "info/sparse-checkout"));
  return isSparse && "if the sparse checkout there leaves it out, check it out with `git sparse-checkout add`";
}

/** Reads the argument of `add`: the `url` for the manifest, with any credentials still in it, and what follows `#`. */
export function splitSpecifier(typed: string, cwd: string, projectRoot: string): { url: string; wanted?: string } {
  const absolute = (path: string): string => resolve(cwd, path.replace(/^~(?=[\\/]|$)/, homedir));
  const namesFolder = (path: string): boolean => path.length <= LONGEST_URL && isFolder(absolute(path));
  const hash = typed.includes("#") && !namesFolder(typed) ? typed.indexOf("#") : typed.length;
  const [asTyped, wanted] = [typed.slice(0, hash), typed.slice(hash + 1).trim()];
  const isLocal = asTyped.trim() !== "" && namesFolder(asTyped);
  const written = isLocal ? asTyped : asTyped.replace(KNOWN_HOST, "https://");

  const location = parseLocation(written);
  if (!isLocal && location.kind === "folder") {
    throw new ContextsError("invalid-source", `there is no folder \`${written}\``, {
      hint: sparseHint(absolute(written)) ?? likelyForm(written) ?? FORMS,
    });
  }
  if (location.kind === "git" && !location.treePath) refuseFilePage(location.url);
  const url = isLocal ? fromProject(projectRoot, absolute(written)) : written;
  return wanted ? { url, wanted } : { url };
}

export function fromProject(projectRoot: string, folder: string): string {
  const path = relative(projectRoot, folder).replaceAll("\\", "/") || ".";
  // On Windows, a folder on another drive has no relative path.
  return isAbsolute(path) || /^\.{1,2}(?:\/|$)/.test(path) ? path : `./${path}`;
}

/** A source name made from the last folder of `path`, or else the name of the repository or folder. */
export function defaultName(url: string, path?: string): string {
  const location = parseLocation(url);
  const where = location.kind === "git" ? location.url : location.path;
  const segments = `${where}/${path ?? ""}`.split(/[\\/:]/);
  const last = segments.findLast((segment) => !/^(?:\.{0,2}|\.git)$/.test(segment)) ?? "";
  const name = last
    .replace(/\.git$/, "")
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^a-z\d._-]+/g, "-")
    .replace(/^[._-]+|[._-]+$/g, "");
  if (name === "") return "source";
  return /^\d/.test(name) ? `source-${name}` : name;
}
