/** Making and merging trees in the user's repository, without touching their index or anyone's working tree. */
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { ContextsError } from "../../base/error.js";
import { statOf } from "../../base/files.js";
import { joinPath } from "../../base/paths.js";
import { type Checkout, gitFoldersOf } from "./checkout.js";
import { git, gitFailed, joinPaths, splitPaths } from "./command.js";
import { commitTree, type NewCommit } from "./commit.js";
import type { GitLocation, GitOptions } from "./run.js";
import { isHalfMade } from "./worktrees.js";

export interface Merge {
  /** With conflict markers in the files that conflict. */
  readonly tree: string;
  /** From the top. */
  readonly conflicts: readonly string[];
}

const USAGE_EXIT = 129;

export function treeAt(location: GitLocation, commit: string): Promise<string> {
  return git(location, ["rev-parse", `${commit}^{tree}`]).line();
}

export async function mergeCommits(checkout: Checkout, ours: string, theirs: string): Promise<Merge> {
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
  const { status, stdout, stderr } = await git(checkout, args).output();
  const [tree, ...conflicts] = splitPaths(stdout.toString());
  if (tree && status <= 1) return { tree, conflicts };
  if (status !== USAGE_EXIT) throw gitFailed(args, stderr);
  throw new ContextsError("usage", "merging work needs git 2.38 or newer", { hint: "update git" });
}

/** Merges what `commit` changed into a tree, or into another commit's tree. */
export async function cherryPick(checkout: Checkout, onto: string, commit: string): Promise<Merge> {
  // Before git 2.40, `merge-tree` takes its merge base only from the parents.
  const sibling = await git(checkout, ["commit-tree", "-p", `${commit}^`, "-m", "Pick", `${onto}^{tree}`]).line();
  return mergeCommits(checkout, sibling, commit);
}

/** With the user's identity and signature, and without their hooks. */
export function commitIn(checkout: Checkout, commit: NewCommit): Promise<string> {
  return commitTree(gitFoldersOf(checkout).own, { ...commit, cwd: checkout.top });
}

/** The tree of a temporary index, once `fill` has made that. */
async function treeOfIndex(checkout: Checkout, fill: (index: string) => Promise<void>): Promise<string> {
  const index = join(gitFoldersOf(checkout).own, `index.contexts-${randomUUID()}`);
  try {
    await fill(index);
    return await git(checkout, ["write-tree"], { index }).line();
  } finally {
    fs.rmSync(index, { force: true });
  }
}

/** The paths that differ between two trees, from the top. */
export async function pathsBetween(checkout: Checkout, from: string, to: string): Promise<string[]> {
  const args = ["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", from, to, "--"];
  return git(checkout, args).paths();
}

export async function listFiles(worktree: Checkout, ...flags: readonly string[]): Promise<string[]> {
  return git(worktree, ["ls-files", "-z", ...flags]).paths();
}

/** Git repositories inside a worktree that it neither tracks nor ignores, from its top. */
export async function nestedIn(worktree: Checkout): Promise<string[]> {
  const untracked = await listFiles(worktree, "--others", "--exclude-standard");
  return untracked.flatMap((file) => (file.endsWith("/") ? file.slice(0, -1) : []));
}

/** Clears the flags by which an index has git pass over a file. One that a sparse checkout leaves out keeps its flag. */
async function revealEdits(checkout: Checkout, options: GitOptions): Promise<void> {
  const entries = await git(checkout, ["ls-files", "-z", "-v"], options).paths();
  const tagged = (tag: RegExp): string[] => entries.flatMap((entry) => (tag.test(entry) ? entry.slice(2) : []));
  const flagged = {
    "--no-assume-unchanged": tagged(/^[hs]/),
    "--no-skip-worktree": tagged(/^[Ss]/).filter((file) => statOf(join(checkout.top, file))),
  };
  for (const [flag, files] of Object.entries(flagged)) {
    if (files.length === 0) continue;
    await git(checkout, ["update-index", flag, "-z", "--stdin"], { ...options, input: joinPaths(files) }).run();
  }
}

/** The tree of the files on disk that git does not ignore, less the paths to leave `untouched`. */
export function snapshotTree(checkout: Checkout, untouched: readonly string[] = []): Promise<string> {
  const paths = ["--", ".", ...untouched.map((path) => `:(exclude,literal)${path}`)];
  return treeOfIndex(checkout, async (index) => {
    const options = { index, settings: ["core.sparseCheckout=false", "index.sparse=false"] };
    if (isHalfMade(checkout)) {
      // The files that it lacks were never written, so nobody has deleted them.
      await git(checkout, ["read-tree", "HEAD"], options).run();
      await git(checkout, ["add", "--ignore-removal", ...paths], options).run();
      return;
    }
    // Git compares the index's time with the files' to know which of them it cannot trust by their size.
    fs.cpSync(join(gitFoldersOf(checkout).own, "index"), index, { preserveTimestamps: true });
    await revealEdits(checkout, options);
    await git(checkout, ["add", "--all", ...paths], options).run();
  });
}

/** A tree with one plain file written or, without `text`, taken out. `path` is from the project's root. */
export async function editTree(checkout: Checkout, tree: string, path: string, text?: string): Promise<string> {
  const blob = text && (await git(checkout, ["hash-object", "-w", "--no-filters", "--stdin"], { input: text }).line());
  const input = `${blob ? `100644 ${blob}` : `0 ${"0".repeat(tree.length)}`}\t${joinPath(checkout.prefix, path)}\0`;
  return withEntries(checkout, tree, input);
}

/** `input` is as `git update-index -z --index-info` takes it. An entry replaces a file or a folder in its way. */
function withEntries(checkout: Checkout, tree: string, input: string): Promise<string> {
  return treeOfIndex(checkout, async (index) => {
    await git(checkout, ["read-tree", tree], { index }).run();
    await git(checkout, ["update-index", "-z", "--index-info"], { index, input }).run();
  });
}

/** The tree of `target`, in which the paths that `takes` picks are as `source` has them, or absent. */
export async function restorePaths(
  checkout: Checkout,
  { target, source }: { readonly target: string; readonly source: string },
  takes: (change: { path: string; isLink: boolean }) => boolean,
): Promise<string> {
  const raw = await git(checkout, ["diff-tree", "-r", "-z", "--ignore-submodules=none", target, source, "--"]).text();
  const entries = [...raw.matchAll(/:(\d+) (\d+) \w+ (\w+) \w+\0([^\0]+)\0/g)].flatMap(
    ([, had, mode, id, path = ""]) => (takes({ path, isLink: had === "120000" }) ? `${mode} ${id}\t${path}` : []),
  );
  return withEntries(checkout, target, joinPaths(entries));
}
