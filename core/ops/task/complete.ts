import type { TaskChange } from "../../../schema/generated/output/task.js";
import { ContextsError } from "../../base/error.js";
import { deliver } from "../../work/delivery/deliver.js";
import type { DeliveryOptions } from "../../work/execution/options.js";
import { withRunContext } from "../../work/execution/with-run-context.js";
import { findRunStorage } from "../../work/records/storage.js";
import { approvedPlanOfTask, requireOpen, withTaskLock } from "../../work/tasks/find.js";
import { viewTask } from "../../work/tasks/progress.js";
import { taskDeliveryStrategy } from "../../work/tasks/task-delivery.js";
import { cleanUpMergedTask } from "../../work/tasks/worktree.js";
import { install } from "../install.js";

export interface TaskCompleteOptions extends DeliveryOptions {
  /** An id, the start of one, or an agent. Default: the task whose worktree this is, or the only open one. */
  readonly id?: string;
}

/** Checks a task's work and merges it. With `needsHuman`, its worktree, its branch and the base are as they were. */
export function taskComplete(options: TaskCompleteOptions = {}): Promise<TaskChange> {
  return withTaskLock(findRunStorage(options), options.id, async (task) => {
    requireOpen(task);
    const { run, entry } = task;
    const approvedPlan = approvedPlanOfTask(task);
    const { changeSets, gates, needs } = await withRunContext(
      run,
      approvedPlan,
      { ...options, install },
      (runContext) => deliver(runContext, taskDeliveryStrategy(task, approvedPlan), options),
    );
    const changed = changeSets.flatMap((changeSet) => changeSet.changed);
    if (changed.length === 0 && needs.length === 0) {
      throw new ContextsError("not-ready", `\`${run.record.id}\` has no change that \`${entry.base}\` lacks`, {
        hint: `work in \`${entry.worktree}\`, or end it with \`contexts task drop ${run.record.id}\``,
      });
    }
    const applied = entry.shipped !== undefined;
    const cleaned = applied ? await cleanUpMergedTask(task) : {};
    return { ...(await viewTask(task)), applied, changed, gates, needsHuman: needs, ...cleaned };
  });
}
