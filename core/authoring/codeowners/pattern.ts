/**
 * GitHub's CODEOWNERS patterns. They are gitignore's without `!`, `[ ]` and `\#`, and `docs/*` stops at direct children.
 * Matching uses no regular expression, so it takes at most pattern length times path length.
 */
import { joinPath } from "../../base/paths.js";

const ANY_RUN = Symbol("any run");
const ANY_ONE = Symbol("any one");

type Run<T> = readonly (T | typeof ANY_RUN)[];
type Name = Run<string | typeof ANY_ONE>;

/** The names of a file's path from the top of the repo. */
export type Pattern = Run<Name>;

/** Stands for a name that no pattern spells out. */
const UNNAMED = "\ufffd";

function parseName(written: string): Name {
  return (written.match(/\\?./gsu) ?? []).map((sign) => {
    if (sign === "*") return ANY_RUN;
    return sign === "?" ? ANY_ONE : sign.replace(/^\\/, "");
  });
}

/** `undefined` where GitHub skips the line, or the pattern can match nothing. */
export function parsePattern(written: string): Pattern | undefined {
  if (/^!|^\\#/.test(written) || /[[\]\\]|\*{3}/.test(written.replaceAll(/\\./gs, "_"))) return undefined;
  const names = written.replace(/^\//, "").replace(/\/$/, "").split("/");
  if (names.includes("")) return undefined;
  const pattern = names.map((name) => (name === "**" ? ANY_RUN : parseName(name)));
  if (!written.slice(0, -1).includes("/")) pattern.unshift(ANY_RUN);
  if (written.endsWith("/") || names.at(-1) === "**") return [...pattern, [ANY_RUN], ANY_RUN];
  return names.at(-1) === "*" ? pattern : [...pattern, ANY_RUN];
}

/** Only the latest wildcard ever needs to take more, which keeps this from being exponential. */
function matchesRun<P, T>(run: Run<P>, items: readonly T[], fits: (part: P, item: T) => boolean): boolean {
  let [at, wildcard, resume] = [0, -1, 0];
  for (let index = 0; index < items.length; ) {
    const part = run[at];
    if (part === ANY_RUN) [wildcard, resume] = [at++, index];
    else if (part !== undefined && fits(part, items[index] as T)) [at, index] = [at + 1, index + 1];
    else if (wildcard < 0) return false;
    else [at, index] = [wildcard + 1, ++resume];
  }
  while (run[at] === ANY_RUN) at++;
  return at === run.length;
}

export function matcherFor(file: string): (pattern: Pattern) => boolean {
  const names = file.split("/").map((name) => Array.from(name));
  const fitsSign = (sign: string | typeof ANY_ONE, found: string): boolean => sign === ANY_ONE || sign === found;
  return (pattern) => matchesRun(pattern, names, (name, found) => matchesRun(name, found, fitsSign));
}

/** The deepest path that all matches are at or below. */
export function anchorOf(pattern: Pattern): string {
  let anchor = ".";
  for (const name of pattern) {
    if (name === ANY_RUN || name.some((sign) => typeof sign !== "string")) break;
    anchor = joinPath(anchor, name.join(""));
  }
  return anchor;
}

/** A file that the pattern matches, and that no narrower pattern would. */
export function sampleOf(pattern: Pattern): string {
  const spell = (name: Name): string => name.map((sign) => (typeof sign === "string" ? sign : UNNAMED)).join("");
  return pattern.flatMap((name) => (name === ANY_RUN ? [] : spell(name))).join("/");
}

/** A `#` would start a comment and cannot be escaped, so a `?` stands for it. */
export function escapeGlob(glob: string): string {
  return glob.replaceAll(/[ [\]\\]/g, "\\$&").replaceAll("#", "?");
}

export function filePattern(path: string): string {
  const escaped = path.split(/(?=[*?])/).map((part) => (/^[*?]/.test(part) ? "\\" : "") + escapeGlob(part));
  return `/${escaped.join("")}`;
}

export function folderPatternOf(folder: string): string {
  return folder === "." ? "*" : `${filePattern(folder)}/`;
}

/** A file of the folder that no pattern names. */
export function anyFileIn(folder: string): string {
  return joinPath(folder, UNNAMED);
}

/** False for a sample with a name that stands for any. */
export function isSpelledOut(path: string): boolean {
  return !path.includes(UNNAMED);
}
