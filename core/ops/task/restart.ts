import type { TaskChange } from "../../../schema/generated/output/task.js";
import { requireBranch } from "../../git/branches.js";
import { signerOf } from "../../run/approval.js";
import { findHome } from "../../run/home.js";
import { findLosses } from "../../run/removal.js";
import { requireOpen, whileChangingTask } from "../../run/task/find.js";
import { askToDiscard, keepNotes, previewOf } from "../../run/task/losses.js";
import { recordedView } from "../../run/task/work.js";
import { endAttempt, furnishWorktree, resetWorktree, restartTarget } from "../../run/task/workplace.js";
import { inShift } from "../flow/shift.js";
import type { TaskDropOptions } from "./drop.js";
import { begun, type OpeningOptions, runnerToOpen, seal, termsFor } from "./opening.js";

export interface TaskRestartOptions extends OpeningOptions, TaskDropOptions {}

/** Begins a task again from the base as it is now, under terms that are sealed anew. */
export async function taskRestart(options: TaskRestartOptions = {}): Promise<TaskChange> {
  const home = findHome(options);
  const by = await signerOf(home, undefined);
  return whileChangingTask(home, options.id, async (task) => {
    requireOpen(task);
    const { run, origin, entry } = task;
    const [[terms], base] = await Promise.all([
      termsFor(home, task.agent, run.record.title, options),
      requireBranch(origin, entry.base),
    ]);
    const runner = runnerToOpen(terms, options);
    const losses = await findLosses(await restartTarget(task, base.tip));
    if (options.dryRun) return { ...recordedView(task), applied: false, ...previewOf(losses) };
    const allowance = await askToDiscard(task, losses, options);
    const notes = keepNotes(task);
    const { worktree, keptAt } = await resetWorktree(task, base.tip, allowance);
    endAttempt(task);
    const again = seal(run, terms, by);
    await inShift(run, terms, options, (shift) => furnishWorktree(shift, again, worktree));
    return { ...(await begun(again, runner, notes)), keptAt };
  });
}
