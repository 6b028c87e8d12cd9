/** The instruction files that a tool loads when it starts in a folder. */
import fs from "node:fs";
import path from "node:path";
import { upwardsFrom } from "../base/paths.js";
import type { Loading } from "./tool.js";

/** Links count by what they lead to. */
function filesIn(folder: string, names: readonly string[]): string[] {
  return names
    .map((name) => path.join(folder, name))
    .filter((file) => fs.existsSync(file) && fs.statSync(file).isFile());
}

/** Absolute paths, outermost first. Outside of git, `cwd` stands for the git root. */
export function loadedFiles(loading: Loading, cwd: string, gitRoot = cwd): string[] {
  const { from, names, takes, rootNames = [], fallbacks = [] } = loading;
  const all = [...upwardsFrom(cwd)].reverse();
  const folders = from === "git-root" ? all.slice(all.indexOf(gitRoot)) : all;
  const usual = folders.flatMap((folder, depth) =>
    filesIn(folder, depth === 0 ? [...names, ...rootNames] : names).slice(0, takes === "first" ? 1 : undefined),
  );
  if (usual.length > 0) return usual;
  const byName = fallbacks.map((name) => folders.flatMap((folder) => filesIn(folder, [name])));
  return byName.find((files) => files.length > 0) ?? [];
}
