/** The instruction files that a tool loads when it starts in a folder. */
import fs from "node:fs";
import path from "node:path";
import { upwardsFrom } from "../base/paths.js";
import type { LoadingRules } from "./tool.js";

/** Links count by what they lead to. */
const isFile = (file: string): boolean => fs.existsSync(file) && fs.statSync(file).isFile();

/** Absolute paths, from `top` down to `cwd`, or from the root of the file system. */
export function foldersDownTo(cwd: string, top?: string): string[] {
  const all = [...upwardsFrom(cwd)].reverse();
  return top === undefined ? all : all.slice(all.indexOf(top));
}

/** Absolute paths, outermost first. Outside of git, `cwd` stands for the git root. */
export function loadedFiles(loading: LoadingRules, cwd: string, gitRoot = cwd, exists = isFile): string[] {
  const { from, names, takes, rootNames = [], fallbacks = [] } = loading;
  const folders = foldersDownTo(cwd, from === "git-root" ? gitRoot : undefined);
  const filesIn = (folder: string, wanted: readonly string[]): string[] =>
    wanted.map((name) => path.join(folder, name)).filter((file) => exists(file));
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

/** The real paths of these files, and of all that some tool may import through them. */
export async function withImportedFiles(files: readonly string[]): Promise<Set<string>> {
  const reached = new Set(realPaths(files));
  for (const file of reached) {
    for (const real of realPaths(await importsOf(file))) reached.add(real);
  }
  return reached;
}
