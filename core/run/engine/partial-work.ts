/** A worker that said it was blocked goes on from the files that it left. */
import type { WorkerRecord } from "../../../schema/generated/run.js";
import { quoteAll } from "../../base/words.js";
import { type Checkout, joinPaths } from "../../git/checkout.js";
import { gitLine, literal } from "../../git/literal.js";
import { mergeCommits, nestedIn, pathsBetween, snapshotTree } from "../../git/trees.js";
import { findWorktree } from "../../git/worktrees.js";
import { type Desk, deskOf } from "../desk.js";
import { baselineOf } from "../keep.js";
import { section } from "../prompt.js";
import type { Shift } from "../shift.js";

/** Returns the files that conflict with what was merged meanwhile. Those stay as the new worktree has them. */
async function copyChanges(earlier: Checkout, worktree: Checkout): Promise<readonly string[]> {
  const tree = await snapshotTree(earlier, await nestedIn(earlier));
  const work = await gitLine(earlier, ["commit-tree", "-p", baselineOf(earlier).start, "-m", "Partial work", tree]);
  const merge = await mergeCommits(worktree, "HEAD", work);
  const conflicts = new Set(merge.conflicts);
  const files = (await pathsBetween(worktree, "HEAD", merge.tree)).filter((file) => !conflicts.has(file));
  if (files.length > 0) {
    const flags = [`--source=${merge.tree}`, "--staged", "--worktree", "--no-recurse-submodules"];
    const input = joinPaths(files.map((file) => `:(literal)${file}`));
    await literal(worktree, ["restore", ...flags, "--pathspec-from-file=-", "--pathspec-file-nul"], { input });
  }
  return merge.conflicts;
}

/** Returns what to tell the worker. It must follow `setup`, which is not to run a script that nobody has checked. */
export async function restorePartialWork({ run, terms }: Shift, worker: WorkerRecord, desk: Desk): Promise<string[]> {
  const attempt = worker.attempts.findLast(({ partial }) => partial);
  if (!attempt) return [];
  const notes: string[] = [];
  for (const [index, seat] of deskOf(run, terms, worker.units, attempt).seats.entries()) {
    const [earlier, worktree] = [findWorktree(seat.origin, seat.worktree.top), desk.seats[index]?.worktree];
    if (!earlier || !worktree) continue;
    const conflicts = await copyChanges(earlier, worktree);
    const except = conflicts.length > 0 ? `, except in ${quoteAll(conflicts)}, which others have changed since` : "";
    notes.push(`In \`${seat.repository.name}\`, your changes from \`${earlier.top}\` are in place${except}.`);
  }
  return section("Your work before you were blocked", notes);
}
