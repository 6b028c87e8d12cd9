import type { TaskChange } from "../../../schema/generated/output/task.js";
import type { Session } from "../../base/session.js";
import { findHome } from "../../run/home.js";
import { saveRun } from "../../run/records.js";
import { findLosses } from "../../run/removal.js";
import { isOpen, requireOpen, whileChangingTask } from "../../run/task/find.js";
import { askToDiscard, keepNotes, previewOf, taskTarget } from "../../run/task/losses.js";
import { recordedView, viewTask } from "../../run/task/work.js";
import { markDropped, removeWorkplace, requireRemoved, wayBack } from "../../run/task/workplace.js";

export interface TaskDropOptions extends Session {
  /** An id, the start of one, or an agent. Default: the task whose worktree this is, or the only open one. */
  readonly id?: string;
  /** Go ahead although work is not merged. */
  readonly yes?: boolean;
  /** Asked in the place of `yes`, with a line for each thing at stake. */
  readonly confirm?: (stakes: readonly string[]) => Promise<boolean>;
  readonly dryRun?: boolean;
}

/** Removes a task's worktree and branch, also those that `complete` has kept. Unmerged work stays under a ref. */
export function taskDrop(options: TaskDropOptions = {}): Promise<TaskChange> {
  return whileChangingTask(findHome(options), options.id, async (task) => {
    if (!task.entry.worktree) requireOpen(task);
    const losses = await findLosses(await taskTarget(task));
    if (options.dryRun) return { ...(await viewTask(task)), applied: false, ...previewOf(losses) };
    const allowance = await askToDiscard(task, losses, options);
    const [warnings, returnTo] = [keepNotes(task), wayBack(task)];
    const keptAt = requireRemoved(task, await removeWorkplace(task, allowance));
    if (isOpen(task)) markDropped(task);
    saveRun(task.run);
    return { ...recordedView(task), applied: true, leftovers: [...losses.leftovers], keptAt, returnTo, warnings };
  });
}
