/**
 * The patterns of CODEOWNERS. GitHub's are gitignore's without `!`, `[ ]` and `\#`, and `docs/*` stops at direct children.
 * Matching never backtracks far, so it takes at most pattern length times path length.
 */
import { memoize } from "../../base/memoize.js";
import { joinPath } from "../../base/paths.js";

/** A glob for each name of a file's path. `**` stands for any number of names. It is plain data, for the store. */
export type Pattern = readonly string[];

/** One character, or a test for one. */
type Sign = string | ((character: string) => boolean);

const ANY_RUN = Symbol("any run");
type Run<T> = readonly (T | typeof ANY_RUN)[];

/** Stands for a name that no pattern spells out. */
const UNNAMED = "\ufffd";

/** `body` stands between `[` and `]`. */
function parseClass(body: string): Sign {
  const ranges = [...body.replace(/^[!^]/, "").matchAll(/\\?(.)(?:-\\?(.))?/gsu)];
  return (character) =>
    /^[!^]/.test(body) !== ranges.some(([, from = "", to = from]) => from <= character && character <= to);
}

const parseName = memoize(
  (written: string): Run<Sign> =>
    (written.match(/\[[^[\]]+\]|\\?./gsu) ?? []).map((sign) => {
      if (sign === "*") return ANY_RUN;
      if (sign === "?") return () => true;
      return /^\[./.test(sign) ? parseClass(sign.slice(1, -1)) : sign.replace(/^\\/, "");
    }),
);

/** `undefined` where GitHub skips the line, or the pattern can match nothing. */
export function parsePattern(written: string): Pattern | undefined {
  if (/^!|^\\#/.test(written) || /[[\]\\]|\*{3}/.test(written.replaceAll(/\\./gs, "_"))) return undefined;
  const names = written.replace(/^\//, "").replace(/\/$/, "").split("/");
  if (names.includes("")) return undefined;
  const pattern = written.slice(0, -1).includes("/") ? names : ["**", ...names];
  if (written.endsWith("/") || names.at(-1) === "**") return [...pattern, "*", "**"];
  return names.at(-1) === "*" ? pattern : [...pattern, "**"];
}

/** On GitLab only a leading `/` anchors a pattern, and only a trailing `/` makes it a folder. */
export function parseGitLabPattern(written: string): Pattern | undefined {
  const names = (written.startsWith("/") ? written.slice(1) : `**/${written}`).split("/");
  const last = names.pop() as string;
  if (names.includes("")) return undefined;
  return last === "" ? [...names, "*", "**"] : [...names, last === "**" ? "*" : last];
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

function matchesName(glob: string, name: string): boolean {
  if (!/[*?[\\]/.test(glob)) return glob === name;
  const fits = (sign: Sign, found: string): boolean => (typeof sign === "string" ? sign === found : sign(found));
  return matchesRun(parseName(glob), Array.from(name), fits);
}

export function matcherFor(file: string): (pattern: Pattern) => boolean {
  const names = file.split("/");
  const toRun = (pattern: Pattern): Run<string> => pattern.map((name) => (name === "**" ? ANY_RUN : name));
  return (pattern) => matchesRun(toRun(pattern), names, matchesName);
}

/** The patterns that match, from `folder`, the files below it that `pattern` matches from the top. */
export function patternsBelow(folder: string, pattern: Pattern): Pattern[] {
  function placesAfter(place: number, name: string): number[] {
    const glob = pattern[place];
    if (glob === "**") return [place, ...placesAfter(place + 1, name)];
    return glob !== undefined && matchesName(glob, name) ? [place + 1] : [];
  }
  let places = [0];
  for (const name of folder === "." ? [] : folder.split("/")) {
    places = [...new Set(places.flatMap((place) => placesAfter(place, name)))];
  }
  const rests = places.map((place) => pattern.slice(place)).filter((rest) => rest.length > 0);
  return rests.some(matchesEveryFile) ? [["**"]] : rests;
}

const isLiteral = (name: string): boolean => parseName(name).every((sign) => typeof sign === "string");

/** The leading names that have no wildcard, and the rest. */
function splitAtWildcard(pattern: Pattern): [Pattern, Pattern] {
  const at = pattern.findIndex((name) => !isLiteral(name));
  return at < 0 ? [pattern, []] : [pattern.slice(0, at), pattern.slice(at)];
}

/** The deepest path that all matches are at or below. */
export function anchorOf(pattern: Pattern): string {
  return sampleOf(splitAtWildcard(pattern)[0]) || ".";
}

export function matchesEveryFile(pattern: Pattern): boolean {
  return pattern.includes("**") && ["", "*"].includes(pattern.filter((name) => name !== "**").join("/"));
}

/** Whether it matches every file below its anchor. */
export function coversAnchor(pattern: Pattern): boolean {
  return matchesEveryFile(splitAtWildcard(pattern)[1]);
}

/** A file that the pattern matches, and that no narrower pattern would. */
export function sampleOf(pattern: Pattern): string {
  const spell = (name: Run<Sign>): string => name.map((sign) => (typeof sign === "string" ? sign : UNNAMED)).join("");
  return pattern.flatMap((name) => (name === "**" ? [] : spell(parseName(name)))).join("/");
}

/** In gitignore syntax, as a contract lists it. */
export function formatPattern(pattern: Pattern): string {
  if (matchesEveryFile(pattern)) return "**";
  // A folder is `a/*/**`, and a file or folder `a/**`. In gitignore syntax those are `a/**` and `a`.
  const text = pattern.join("/").replace(/((?:\/\*\*)?\/\*)?\/\*\*$/, (_, folder) => (folder ? "/**" : ""));
  return text.includes("/") ? text : `/${text}`;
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
