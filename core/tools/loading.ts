/** The instruction files that a tool loads when it starts in a folder. */
import fs from "node:fs";
import path from "node:path";
import { upwardsFrom } from "../base/paths.js";
import type { LoadingRules } from "./tool.js";

/** Links count by what they lead to. */
const isFile = (file: string): boolean => fs.existsSync(file) && fs.statSync(file).isFile();

function filesIn(folder: string, names: readonly string[]): string[] {
  return names.map((name) => path.join(folder, name)).filter(isFile);
}

/** Absolute paths, outermost first. Outside of git, `cwd` stands for the git root. */
export function loadedFiles(loading: LoadingRules, cwd: string, gitRoot = cwd): string[] {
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

/** Where those of these absolute paths that exist really are. */
export function realPaths(files: readonly string[]): string[] {
  return files.filter(isFile).map((file) => fs.realpathSync(file));
}

/** The real paths of these files, and of all that the tool imports through them. */
export async function withImportedFiles(
  { followsImports }: LoadingRules,
  files: readonly string[],
): Promise<Set<string>> {
  const reached = new Set(realPaths(files));
  for (const file of followsImports ? reached : []) {
    const text = fs.readFileSync(file, "utf8");
    if (!text.includes("@")) continue;
    const { findReferences } = await import("../formats/markdown/references.js");
    const imported = findReferences(text).flatMap(({ kind, destination }) =>
      kind === "import" ? path.resolve(path.dirname(file), destination) : [],
    );
    for (const real of realPaths(imported)) reached.add(real);
  }
  return reached;
}
