/** The files and folders that a repo has today. */
import fs from "node:fs";
import { readIfPresent } from "../../base/files.js";
import { isWithin, nameOf } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { CONTEXTS_FOLDER } from "../../install/disk/layout.js";
import { foldersOf } from "../folders.js";
import type { Repo } from "./suspect.js";

export interface PresentPaths {
  /** Whatever lies in a submodule or in our own folder counts, since a clone may not have fetched it. */
  readonly has: (path: string) => boolean;
  readonly folders: ReadonlySet<string>;
  /** The files and folders that have this last segment. */
  named(name: string): readonly string[];
}

export function findPresentPaths({ root, snapshot }: Repo): PresentPaths {
  const folders = foldersOf(snapshot.paths);
  const all = new Set([...snapshot.paths, ...folders]);
  const byName = new Map<string, string[]>();
  for (const path of all) append(byName, nameOf(path), path);
  const modules = readIfPresent(`${root}/.gitmodules`)?.matchAll(/^\s*path\s*=\s*(.+?)\s*$/gm) ?? [];
  const unlisted = [CONTEXTS_FOLDER, ...Array.from(modules, ([, folder = ""]) => folder)];
  return {
    has: (path) =>
      all.has(path) || unlisted.some((folder) => isWithin(folder, path)) || fs.existsSync(`${root}/${path}`),
    folders,
    named: (name) => byName.get(name) ?? [],
  };
}
