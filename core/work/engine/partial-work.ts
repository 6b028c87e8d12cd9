/** A worker that said it was blocked goes on from the files that it left. */
import type { WorkerRecord } from "../../../schema/generated/run.js";
import { quoteAll } from "../../base/words.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { git, joinPaths } from "../../sources/git/command.js";
import { mergeCommits, nestedIn, pathsBetween, snapshotTree } from "../../sources/git/trees.js";
import { findWorktree } from "../../sources/git/worktrees.js";
import { promptSection } from "../agents/prompt.js";
import type { RunContext } from "../execution/run-context.js";
import { type AttemptWorktrees, attemptWorktreesOf } from "../worktrees/attempt-worktrees.js";
import { readWorktreeBaseline } from "../worktrees/baseline.js";

/** Returns the files that conflict with what was merged meanwhile. Those stay as the new worktree has them. */
async function copyChanges(earlier: Checkout, worktree: Checkout): Promise<readonly string[]> {
  const tree = await snapshotTree(earlier, await nestedIn(earlier));
  const work = await git(earlier, [
    "commit-tree",
    "-p",
    readWorktreeBaseline(earlier).start,
    "-m",
    "Partial work",
    tree,
  ]).line();
  const merge = await mergeCommits(worktree, "HEAD", work);
  const conflicts = new Set(merge.conflicts);
  const files = (await pathsBetween(worktree, "HEAD", merge.tree)).filter((file) => !conflicts.has(file));
  if (files.length > 0) {
    const flags = [`--source=${merge.tree}`, "--staged", "--worktree", "--no-recurse-submodules"];
    const input = joinPaths(files.map((file) => `:(literal)${file}`));
    await git(worktree, ["restore", ...flags, "--pathspec-from-file=-", "--pathspec-file-nul"], { input }).run();
  }
  return merge.conflicts;
}

/** Returns what to tell the worker. It must follow `setup`, which is not to run a script that nobody has checked. */
export async function restorePartialWork(
  { run, approvedPlan }: RunContext,
  worker: WorkerRecord,
  worktrees: AttemptWorktrees,
): Promise<string[]> {
  const attempt = worker.attempts.findLast(({ partial }) => partial);
  if (!attempt) return [];
  const notes: string[] = [];
  const { repos } = attemptWorktreesOf(run, approvedPlan, worker.units, attempt);
  for (const [index, repo] of repos.entries()) {
    const earlier = findWorktree(repo.origin, repo.worktree.top);
    const worktree = worktrees.repos[index]?.worktree;
    if (!earlier || !worktree) continue;
    const conflicts = await copyChanges(earlier, worktree);
    const except = conflicts.length > 0 ? `, except in ${quoteAll(conflicts)}, which others have changed since` : "";
    notes.push(`In \`${repo.repository.name}\`, your changes from \`${earlier.top}\` are in place${except}.`);
  }
  return promptSection("Your work before you were blocked", notes);
}
