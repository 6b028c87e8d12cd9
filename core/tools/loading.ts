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

/** The absolute paths that a file imports, whether or not they exist. */
export async function importsOf(file: string): Promise<string[]> {
  const text = fs.readFileSync(file, "utf8");
  if (!text.includes("@")) return [];
  const { findReferences } = await import("../formats/markdown/references.js");
  return findReferences(text).flatMap(({ kind, destination }) =>
    kind === "import" ? path.resolve(path.dirname(file), destination) : [],
  );
}

/** The real paths of these files, and of all that the tool imports through them. */
export async function withImportedFiles(
  { followsImports }: Pick<LoadingRules, "followsImports">,
  files: readonly string[],
): Promise<Set<string>> {
  const reached = new Set(realPaths(files));
  for (const file of followsImports ? reached : []) {
    for (const real of realPaths(await importsOf(file))) reached.add(real);
  }
  return reached;
}
