/** What lies in a worktree that a commit of its files would not hold. Paths are from its top. */
import fs from "node:fs";
import path from "node:path";
import { statOf } from "../../base/files.js";
import { chainTo } from "../../base/paths.js";
import { type Checkout, gitFoldersOf } from "../../sources/git/checkout.js";
import { hasUnpushedCommits, pointersIn, storedSubmodules, submoduleAt } from "../../sources/git/submodules.js";
import { listFiles, nestedIn, pathsBetween, snapshotTree } from "../../sources/git/trees.js";
import type { WorktreeBaseline } from "./baseline.js";

export interface Untracked {
  /** Submodules with edits or commits of their own, and those that are not checked out and yet hold files. */
  readonly submodules: readonly string[];
  /** What the project's `.gitignore` files match. */
  readonly ignored: readonly string[];
  /** What only the user's own rules match: `core.excludesFile` and `info/exclude`. */
  readonly excluded: readonly string[];
}

type Since = Pick<WorktreeBaseline, "start" | "readyAt">;

/** Tools fill these again by themselves. Others say so with a `CACHEDIR.TAG`. */
const REBUILT: readonly string[] = ["node_modules", "__pycache__", ".venv", ".DS_Store"];

function isTouchedSince(file: string, since: number): boolean {
  const stats = statOf(file);
  if (!stats || REBUILT.includes(path.basename(file))) return false;
  if (!stats.isDirectory()) return Math.floor(stats.ctimeMs) > since;
  const names = fs.readdirSync(file);
  return !names.includes("CACHEDIR.TAG") && names.some((name) => isTouchedSince(path.join(file, name), since));
}

async function matchedBy(worktree: Checkout, rules: string): Promise<string[]> {
  const listed = await listFiles(worktree, "--others", "--ignored", "--directory", rules);
  // Git also lists a folder that holds nothing but what it ignores.
  const innermost = listed.filter((file, index) => !(file.endsWith("/") && listed[index + 1]?.startsWith(file)));
  return innermost.map((file) => file.replace(/\/$/, ""));
}

async function ignoredIn(worktree: Checkout, since: number): Promise<Omit<Untracked, "submodules">> {
  const all = await matchedBy(worktree, "--exclude-standard");
  const touched = all.filter((file) => isTouchedSince(path.join(worktree.top, file), since));
  const shared = new Set(touched.length > 0 ? await matchedBy(worktree, "--exclude-per-directory=.gitignore") : []);
  const isShared = (file: string): boolean => chainTo(file).some((one) => shared.has(one));
  return { ignored: touched.filter(isShared), excluded: touched.filter((file) => !isShared(file)) };
}

async function inSubmodule(submodule: Checkout, pointer: string | undefined, readyAt: number): Promise<Untracked> {
  const nested = await nestedIn(submodule);
  const tree = await snapshotTree(submodule, nested);
  const [edited, isAhead, inner] = await Promise.all([
    pathsBetween(submodule, "HEAD", tree),
    hasUnpushedCommits(submodule, gitFoldersOf(submodule).own, pointer),
    untrackedIn(submodule, tree, { start: "HEAD", readyAt }),
  ]);
  const files = [...edited, ...nested].map((file) => path.join(submodule.top, file));
  const isEdited = files.some((file) => !statOf(file) || isTouchedSince(file, readyAt));
  return isAhead || isEdited ? { ...inner, submodules: ["."] } : inner;
}

/** `tree` is a snapshot of the worktree. What was there when it became ready, and has not changed since, is left out. */
export async function untrackedIn(worktree: Checkout, tree: string, { start, readyAt }: Since): Promise<Untracked> {
  const [own, pointers] = await Promise.all([ignoredIn(worktree, readyAt), pointersIn(worktree, tree)]);
  const found = { submodules: [] as string[], ignored: [...own.ignored], excluded: [...own.excluded] };
  const given = pointers.size > 0 ? await pointersIn(worktree, start) : pointers;
  const unvisited = new Set(storedSubmodules(worktree));
  for (const folder of pointers.keys()) {
    const submodule = submoduleAt(worktree, folder);
    if (!submodule) {
      if (isTouchedSince(path.join(worktree.top, folder), readyAt)) found.submodules.push(folder);
      continue;
    }
    unvisited.delete(gitFoldersOf(submodule).own);
    const inner = await inSubmodule(submodule, given.get(folder), readyAt);
    for (const kind of ["submodules", "ignored", "excluded"] as const) {
      found[kind].push(...inner[kind].map((file) => path.posix.join(folder, file)));
    }
  }
  for (const gitFolder of unvisited) {
    const name = path.relative(path.join(gitFoldersOf(worktree).own, "modules"), gitFolder);
    if (await hasUnpushedCommits(worktree, gitFolder, given.get(name))) found.submodules.push(name);
  }
  return found;
}
