/** Making, resetting and removing a task's branch and worktree. */
import fs from "node:fs";
import path from "node:path";
import { ContextsError } from "../../base/error.js";
import { ifPossible } from "../../base/files.js";
import { whileHolding } from "../../base/hold.js";
import { isInside } from "../../base/paths.js";
import { freeName } from "../../base/words.js";
import { type Checkout, gitFoldersOf } from "../../git/checkout.js";
import { literal } from "../../git/literal.js";
import { forgetTaskFiles, hideTaskFile } from "../../git/task-file.js";
import { treeAt } from "../../git/trees.js";
import { addWorktree, findWorktree, isHalfMade, resetTo } from "../../git/worktrees.js";
import { equip } from "../desk.js";
import { now, saveRun } from "../records.js";
import { type Allowance, type Removal, remove, secure, type Target } from "../removal.js";
import { beginAttempt, type Shift } from "../shift.js";
import type { SealedRepo } from "../terms.js";
import { taskText } from "./draft.js";
import type { Task } from "./find.js";
import { taskTarget } from "./losses.js";

/** Ids, branches, worktrees and git's config are shared by all the tasks of a repository. */
export function inTaskTurn<T>(origin: Checkout, work: () => Promise<T>): Promise<T> {
  return whileHolding({ folder: path.join(gitFoldersOf(origin).common, "contexts-tasks"), what: "the tasks" }, work);
}

export function makeWorktree({ origin, entry }: Task): Promise<Checkout> {
  const top = entry.worktree as string;
  entry.readyAt = undefined;
  return inTaskTurn(origin, async () => {
    await literal(origin, ["update-ref", `refs/heads/${entry.branch}`, entry.start]);
    return addWorktree(origin, top, entry.branch, true);
  });
}

/** Returns the ref that keeps the work, if there is one. */
export function requireRemoved({ entry }: Task, { refusal, keptAt }: Removal): string | undefined {
  if (!refusal) return keptAt;
  throw new ContextsError("unmerged", `\`${entry.worktree}\` ${refusal}`, {
    hint: "see to that, and run the command again",
  });
}

/** A whole worktree is reset in place, so that ignored files stay and a shell that stands in it is not stranded. */
export async function restartTarget(task: Task, commit: string): Promise<Target> {
  const worktree = findWorktree(task.origin, task.entry.worktree);
  return { ...(await taskTarget(task)), resetTo: worktree && !isHalfMade(worktree) ? commit : undefined };
}

/** Makes `commit` the task's start, and puts its worktree and its branch there. */
export async function resetWorktree(
  task: Task,
  commit: string,
  allowance: Allowance,
): Promise<{ worktree: Checkout; keptAt?: string }> {
  const { origin, entry } = task;
  const target = await restartTarget(task, commit);
  const worktree = target.resetTo && findWorktree(origin, entry.worktree);
  const removal = await (worktree ? secure(target, allowance) : inTaskTurn(origin, () => remove(target, allowance)));
  const keptAt = requireRemoved(task, removal);
  Object.assign(entry, { start: commit, tip: commit });
  if (!worktree) return { worktree: await makeWorktree(task), keptAt };

  const files = removal.losses.work?.tree ?? (await treeAt(worktree, "HEAD"));
  if (entry.taskFile) fs.rmSync(path.join(worktree.folder, entry.taskFile), { force: true });
  // The index goes too, since its flags would have the reset pass over files.
  for (const state of ["rebase-merge", "rebase-apply", "sequencer", "index"]) {
    fs.rmSync(path.join(gitFoldersOf(worktree).own, state), { recursive: true, force: true });
  }
  // With the new files in the index, the reset removes exactly what has been kept.
  await literal(worktree, ["read-tree", files]);
  await literal(worktree, ["symbolic-ref", "HEAD", `refs/heads/${entry.branch}`]);
  await resetTo(worktree, commit);
  return { worktree, keptAt };
}

/** Installs context, runs `setup`, and writes TASK.md under a name that the project does not use. */
export async function furnishWorktree(shift: Shift, task: Task, worktree: Checkout): Promise<void> {
  const { run, origin, entry, worker } = task;
  const attempt = beginAttempt(worker);
  const repository = shift.terms.repositories[0] as SealedRepo;
  await equip(shift, { repository, origin, worktree }, path.join(run.folder, attempt.logs));
  fs.mkdirSync(worktree.folder, { recursive: true });
  const taken = [origin, worktree].flatMap(({ folder }) => fs.readdirSync(folder)).map((name) => name.toLowerCase());
  const name = `${freeName("TASK", (stem) => taken.includes(`${stem.toLowerCase()}.md`))}.md`;
  await inTaskTurn(origin, () => hideTaskFile(origin, worktree, name));
  fs.writeFileSync(path.join(worktree.folder, name), taskText(task, shift.terms));
  Object.assign(entry, { taskFile: name, readyAt: entry.readyAt ?? now() });
  saveRun(run);
}

/** A branch that the user has checked out elsewhere stays. With a `refusal`, nothing has changed. */
export function removeWorkplace(task: Task, allowance?: Allowance): Promise<Removal> {
  const { run, origin, entry } = task;
  return inTaskTurn(origin, async () => {
    const removal = await remove(await taskTarget(task), allowance);
    if (removal.refusal) return removal;
    const { worktree } = entry;
    if (worktree) ifPossible(() => fs.rmdirSync(path.dirname(worktree)));
    await forgetTaskFiles(origin);
    entry.worktree = undefined;
    saveRun(run);
    return removal;
  });
}

export function endAttempt({ worker }: Task): void {
  const attempt = worker.attempts.at(-1);
  if (attempt) attempt.endedAt ??= now();
}

export function markDropped(task: Task): void {
  endAttempt(task);
  task.worker.status = "skipped";
  Object.assign(task.run.record, { status: "cancelled", needsHuman: [] });
}

/** Where to go, for a shell that stands in the worktree which is about to be removed. */
export function wayBack({ run, entry: { worktree } }: Task): string | undefined {
  const isThere = worktree && fs.existsSync(worktree) && isInside(fs.realpathSync(worktree), process.cwd());
  return isThere ? run.home.project.root : undefined;
}
