/** Delivers a task's worktree. Its commits are squashed, so the base never holds a change that a later one undid. */
import type { Need } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { changesBetween } from "../../contracts/check/changes.js";
import { advanceBranch, requireBranch } from "../../sources/git/branches.js";
import { git } from "../../sources/git/command.js";
import { isInHistory } from "../../sources/git/history.js";
import { listFiles } from "../../sources/git/trees.js";
import { violationNeed } from "../delivery/approval-check.js";
import { type ChangeSet, type Destination, forkPointOf, squash } from "../delivery/change-set.js";
import { filesWithNewConflictMarkers } from "../delivery/conflict-markers.js";
import { conflictNeed, type DeliveryStrategy } from "../delivery/deliver.js";
import type { ApprovedPlan, ApprovedRepo } from "../plan/approved-plan.js";
import { nowIso } from "../records/run-record.js";
import { markShipped } from "../records/status.js";
import { findUnmergeable } from "../worktrees/unmergeable.js";
import type { Task } from "./find.js";
import { parentCommitsOf, type TaskWork, taskWorkOf, withoutTaskFile } from "./progress.js";
import { endAttempt } from "./worktree.js";

async function requireWhole({ run, origin, entry }: Task, { worktree, head, branchTip }: TaskWork): Promise<void> {
  const { id } = run.record;
  if (!worktree && !branchTip) {
    throw new ContextsError("not-ready", `both the worktree and the branch of \`${id}\` are gone`, {
      hint: `begin again with \`contexts task restart ${id}\`, or forget it with \`contexts task drop ${id}\``,
    });
  }
  if (!branchTip || (await isInHistory(origin, branchTip, head))) return;
  throw new ContextsError("not-ready", `the worktree of \`${id}\` lacks commits of its branch \`${entry.branch}\``, {
    hint: `in \`${entry.worktree}\`, finish any rebase, or run \`git switch ${entry.branch}\``,
  });
}

/** The files that still conflict, if someone has begun to merge the base in the worktree. */
async function unresolved({ origin, entry }: Task, { worktree, tree }: TaskWork, from: string): Promise<string[]> {
  const unmerged = worktree ? await listFiles(worktree, "--unmerged") : [];
  if (unmerged.length > 0) return [...new Set(unmerged.map((line) => line.replace(/^[^\t]*\t/, "")))];
  if (from === entry.start) return [];
  const top = { ...origin, prefix: "." };
  const [ours, theirs] = await Promise.all([changesBetween(top, from, tree), changesBetween(top, entry.start, from)]);
  const changedByBase = new Set(theirs.map(({ path }) => path));
  const both = ours.flatMap(({ path }) => (changedByBase.has(path) ? path : []));
  return filesWithNewConflictMarkers(origin, { tree, sides: [from] }, both);
}

async function needOf(task: Task, destination: Destination, work: TaskWork, from: string): Promise<Need | undefined> {
  const objections = await findUnmergeable(task.origin, from, work);
  if (objections.length > 0) return violationNeed(destination, objections);
  const files = await unresolved(task, work, from);
  return files.length > 0 ? conflictNeed(destination, files, "These are not resolved yet") : undefined;
}

export function taskDeliveryStrategy(task: Task, approvedPlan: ApprovedPlan): DeliveryStrategy {
  const { run, origin, entry, worker } = task;
  let head = entry.tip;
  return {
    async gather(): Promise<ChangeSet[]> {
      const [taskWork, base] = await Promise.all([taskWorkOf(task), requireBranch(origin, entry.base)]);
      await requireWhole(task, taskWork);
      head = taskWork.head;
      const repository = approvedPlan.repositories[0] as ApprovedRepo;
      const destination = { repository, entry, origin, base, onto: base.tip };
      const flags = parentCommitsOf(taskWork).flatMap((parent) => ["-p", parent]);
      const fork = await forkPointOf(
        destination,
        await git(origin, ["commit-tree", ...flags, "-m", "Work", taskWork.tree]).line(),
      );
      const tree = await withoutTaskFile(task, taskWork.tree, fork.from);
      const work = await squash(run, origin, { fork, tip: head, tree, title: run.record.title });
      return [{ ...destination, fork, work, need: await needOf(task, destination, taskWork, fork.from) }];
    },
    async publish({ base, work, changed }, commit): Promise<void> {
      await advanceBranch(origin, base, commit);
      Object.assign(entry, { tip: head, shipped: { at: nowIso(), commit } });
      worker.work = [{ repository: entry.id, start: entry.start, commit: work, merged: commit, changed: [...changed] }];
      worker.status = "done";
      endAttempt(task);
      markShipped(run);
    },
  };
}
