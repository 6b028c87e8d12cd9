import fs from "node:fs";
import path from "node:path";
import { errnoOf } from "../../base/error.js";
import { statOf } from "../../base/files.js";
import { LIMITS } from "../../base/limits.js";
import { compareText } from "../../base/paths.js";
import { gitFoldersOf, isTop } from "../../sources/git/checkout.js";

/** Where a repo keeps the git folders of its linked worktrees and its submodules (gitrepository-layout(5)). */
const BORROWED = /[\\/](?:worktrees[\\/][^\\/]+$|modules[\\/])/;

/** `.github` is the one dot name that repos commonly have. */
export function isSkippedFolder(name: string): boolean {
  return /^(?:\.(?!github$)|node_modules$)/.test(name);
}

export interface FoundRepository {
  readonly folder: string;
  /** Set if the folder could not be searched, and so may hide repos. */
  readonly error?: unknown;
}

function* search(folder: string, depth: number): Generator<FoundRepository> {
  try {
    const dotGit = isTop(folder) && statOf(path.join(folder, ".git"));
    if (!dotGit) yield* repositoriesBelow(folder, depth);
    else if (!dotGit.isFile() || !BORROWED.test(gitFoldersOf({ top: folder }).own)) yield { folder };
  } catch (error) {
    if (!errnoOf(error)) throw error;
    yield { folder, error };
  }
}

/** In order of name. It looks into no repo, linked worktree, submodule, symlink, dot folder or `node_modules`. */
export function* repositoriesBelow(folder: string, depth: number = LIMITS.folderDepth): Generator<FoundRepository> {
  if (depth === 0) return;
  const entries = fs.readdirSync(folder, { withFileTypes: true });
  const names = entries.flatMap((entry) => (entry.isDirectory() && !isSkippedFolder(entry.name) ? entry.name : []));
  for (const name of names.sort(compareText)) yield* search(path.join(folder, name), depth - 1);
}
