/** A policy's globs are anchored at the root, match files alone, and know no syntax but `*` and `**`. */
import { escapeWildcards } from "../../base/paths.js";
import { projectPathFault } from "../../formats/manifest/names.js";
import { isDotFolder, isGlob } from "../../install/resolve/folders.js";

const fromRoot = (glob: string): string => glob.replace(/^\.?\//, "").replaceAll(/\*{3,}/g, "**");

/** To git, a `**` that is only part of a name crosses no folder. */
function withWholeGlobstars(glob: string): string[] {
  const at = /(?<=[^/])\*\*|\*\*(?=[^/])/.exec(glob)?.index;
  if (at === undefined) return [glob];
  return ["*", "*/**/*"].flatMap((stars) => withWholeGlobstars(glob.slice(0, at) + stars + glob.slice(at + 2)));
}

function toPattern(glob: string): string {
  const escaped = glob.split("*").map(escapeWildcards).join("*").replace(/ $/, "\\ ");
  return /^[^!#].*\/./.test(escaped) ? escaped : `/${escaped}`;
}

/** The same files in gitignore syntax. */
export function toPatterns(globs: readonly string[]): string[] {
  const patterns = [...new Set(globs.map(fromRoot).flatMap(withWholeGlobstars).map(toPattern))];
  // To git, `docs/*` also names the folders in `docs` and so all that they hold, unless folders are taken out again.
  const mayNameFolder = patterns.some((pattern) => !/\/\*\*$|[^/]\.\w+$/.test(pattern));
  return mayNameFolder ? [...patterns, "!*/"] : patterns;
}

/** The folders that the globs name with all that is in them, where a node can govern them. */
export function wholeFolders(globs: readonly string[]): string[] {
  const folders = globs.flatMap((glob) => /^(.+)\/\*\*$/.exec(fromRoot(glob))?.[1] ?? []);
  return [...new Set(folders)].filter((folder) => !isGlob(folder) && !isDotFolder(folder) && !projectPathFault(folder));
}
