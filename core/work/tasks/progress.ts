/** What a task's worktree and branch hold. Looking changes neither them nor the index. */
import type { TaskView } from "../../../schema/generated/output/task.js";
import { joinPath, relativePath } from "../../base/paths.js";
import { changesBetween } from "../../contracts/check/changes.js";
import { findBranch } from "../../sources/git/branches.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { git } from "../../sources/git/command.js";
import { countCommits, mergeHeads } from "../../sources/git/history.js";
import { readBlobs } from "../../sources/git/objects.js";
import { editTree, nestedIn, snapshotTree, treeAt } from "../../sources/git/trees.js";
import { findWorktree, isHalfMade } from "../../sources/git/worktrees.js";
import { isTaskOpen, type Task } from "./find.js";

export interface TaskWork {
  readonly worktree?: Checkout;
  /** The worktree's commit, or else the branch's, or else the last that is known. */
  readonly head: string;
  readonly branchTip?: string;
  /** Committed and uncommitted work together. */
  readonly tree: string;
  /** Git repositories inside it that are not ignored, from its top. `tree` lacks them. */
  readonly nested: readonly string[];
}

const worktreeOf = ({ origin, entry }: Task): Checkout | undefined => findWorktree(origin, entry.worktree);

/** Takes TASK.md out, unless the commit `before` has one of the project's own by that name. */
export async function withoutTaskFile({ origin, entry }: Task, tree: string, before: string): Promise<string> {
  if (!entry.taskFile) return tree;
  const file = joinPath(origin.prefix, entry.taskFile);
  const [now, own] = await readBlobs(origin, [`${tree}:${file}`, `${before}:${file}`]);
  return now && !own ? editTree(origin, tree, entry.taskFile) : tree;
}

export async function taskWorkOf(task: Task): Promise<TaskWork> {
  const { origin, entry } = task;
  const found = worktreeOf(task);
  const [branch, [checkedOut], nested] = await Promise.all([
    findBranch(origin, entry.branch),
    found ? git(found, ["rev-parse", "--verify", "HEAD^{commit}"]).lines() : [],
    found ? nestedIn(found) : [],
  ]);
  const worktree = found && !isHalfMade(found) ? found : undefined;
  const head = (worktree && checkedOut) ?? branch?.tip ?? entry.tip;
  const tree = await (worktree ? snapshotTree(worktree, nested) : treeAt(origin, head));
  return { worktree, head, branchTip: branch?.tip, tree, nested };
}

/** The commits that a commit in the worktree would have as its parents. */
export const parentCommitsOf = ({ worktree, head }: TaskWork): string[] => [
  head,
  ...(worktree ? mergeHeads(worktree) : []),
];

async function uncommittedIn(task: Task, { head, tree, nested }: TaskWork): Promise<string[]> {
  const changes = await changesBetween(task.origin, head, await withoutTaskFile(task, tree, head));
  return [...changes.map((change) => change.path), ...nested.map((one) => relativePath(task.origin.prefix, one))];
}

type Progress = Pick<TaskView, "state" | "ahead" | "behind" | "uncommitted">;

async function progressOf(task: Task): Promise<Progress> {
  const { origin, entry } = task;
  const [work, base] = await Promise.all([taskWorkOf(task), findBranch(origin, entry.base)]);
  const { worktree, head, branchTip } = work;
  const baseTip = base?.tip ?? entry.start;
  const [ahead, behind, uncommitted] = await Promise.all([
    countCommits(origin, [head, `^${baseTip}`]),
    countCommits(origin, [baseTip, `^${head}`]),
    uncommittedIn(task, work),
  ]);
  const atWork = uncommitted.length > 0 ? "dirty" : ahead > 0 ? "ahead" : "clean";
  return { state: worktree ? atWork : branchTip ? "no-worktree" : "lost", ahead, behind, uncommitted };
}

/** The view of a closed or new task, which needs no look at its files. */
export function recordedView(task: Task): TaskView {
  const { run, entry, agent } = task;
  const { id, title, createdAt, status } = run.record;
  const worktree = worktreeOf(task);
  return {
    id,
    agent,
    description: title,
    state: isTaskOpen(task) ? "clean" : status === "shipped" ? "merged" : "dropped",
    base: entry.base,
    branch: entry.branch,
    ...(worktree && { worktree: worktree.top, path: worktree.folder, taskFile: entry.taskFile }),
    ahead: 0,
    behind: 0,
    uncommitted: [],
    createdAt,
    commit: entry.shipped?.commit,
  };
}

export async function viewTask(task: Task): Promise<TaskView> {
  return { ...recordedView(task), ...(isTaskOpen(task) && (await progressOf(task))) };
}
