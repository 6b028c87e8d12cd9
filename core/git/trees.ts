/** Making and merging trees in the user's repository, without touching their index or anyone's working tree. */
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { ContextsError } from "../base/error.js";
import { joinPath } from "../base/paths.js";
import { type Checkout, gitFailed, gitFoldersOf, splitPaths } from "./checkout.js";
import { commitTree } from "./commit.js";
import { gitLine, literal, tryLiteral } from "./literal.js";

export interface Merge {
  /** With conflict markers in the files that conflict. */
  readonly tree: string;
  /** From the top. */
  readonly conflicts: readonly string[];
}

const USAGE_EXIT = 129;

export function treeAt(checkout: Checkout, commit: string): Promise<string> {
  return gitLine(checkout, ["rev-parse", `${commit}^{tree}`]);
}

export async function mergeCommits(checkout: Checkout, ours: string, theirs: string): Promise<Merge> {
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
  const { status, stdout, stderr } = await tryLiteral(checkout, args);
  const [tree, ...conflicts] = splitPaths(stdout.toString());
  if (tree && status <= 1) return { tree, conflicts };
  if (status !== USAGE_EXIT) throw gitFailed(args, stderr);
  throw new ContextsError("usage", "merging work needs git 2.38 or newer", { hint: "update git" });
}

/** Merges what `commit` changed into a tree, or into another commit's tree. */
export async function cherryPick(checkout: Checkout, onto: string, commit: string): Promise<Merge> {
  // Before git 2.40, `merge-tree` takes its merge base only from the parents.
  const sibling = await gitLine(checkout, ["commit-tree", "-p", `${commit}^`, "-m", "Pick", `${onto}^{tree}`]);
  return mergeCommits(checkout, sibling, commit);
}

/** With the user's identity and signature, and without their hooks. */
export function commitIn(
  checkout: Checkout,
  commit: { tree: string; parents: readonly string[]; message: string },
): Promise<string> {
  return commitTree(gitFoldersOf(checkout).own, { ...commit, cwd: checkout.top });
}

/** The tree of a temporary index, once `fill` has made that. */
async function treeOfIndex(checkout: Checkout, fill: (index: string) => Promise<void>): Promise<string> {
  const index = join(gitFoldersOf(checkout).own, `index.contexts-${randomUUID()}`);
  try {
    await fill(index);
    return await gitLine(checkout, ["write-tree"], { index });
  } finally {
    fs.rmSync(index, { force: true });
  }
}

/** The tree that `git add -A` would make, less the paths to leave `untouched`. */
export function snapshotTree(checkout: Checkout, untouched: readonly string[] = []): Promise<string> {
  const excluded = untouched.map((path) => `:(exclude,literal)${path}`);
  return treeOfIndex(checkout, async (index) => {
    // Git compares the index's time with the files' to know which of them it cannot trust by their size.
    fs.cpSync(join(gitFoldersOf(checkout).own, "index"), index, { preserveTimestamps: true });
    await literal(checkout, ["add", "--all", "--", ".", ...excluded], { index });
  });
}

/** A tree with one plain file written or, without `text`, taken out. `path` is from the project's root. */
export async function editTree(checkout: Checkout, tree: string, path: string, text?: string): Promise<string> {
  const blob = text && (await gitLine(checkout, ["hash-object", "-w", "--no-filters", "--stdin"], { input: text }));
  const input = `${blob ? `100644 ${blob}` : `0 ${"0".repeat(tree.length)}`}\t${joinPath(checkout.prefix, path)}\0`;
  return treeOfIndex(checkout, async (index) => {
    await literal(checkout, ["read-tree", tree], { index });
    await literal(checkout, ["update-index", "-z", "--index-info"], { index, input });
  });
}
