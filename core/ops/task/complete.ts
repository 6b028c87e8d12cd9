import type { TaskChange } from "../../../schema/generated/output/task.js";
import { ContextsError } from "../../base/error.js";
import { deliver } from "../../run/delivery/deliver.js";
import { findHome } from "../../run/home.js";
import { taskCourier } from "../../run/task/courier.js";
import { requireOpen, sealedTerms, type Task, whileChangingTask } from "../../run/task/find.js";
import { keepNotes } from "../../run/task/losses.js";
import { viewTask } from "../../run/task/work.js";
import { removeWorkplace, wayBack } from "../../run/task/workplace.js";
import { inShift } from "../flow/shift.js";
import type { DeliveryOptions } from "../flow/work-options.js";

export interface TaskCompleteOptions extends DeliveryOptions {
  /** An id, the start of one, or an agent. Default: the task whose worktree this is, or the only open one. */
  readonly id?: string;
}

/** It is looked at again, since its agent may have gone on while the gates ran. */
async function tidyUp(task: Task): Promise<Pick<TaskChange, "leftovers" | "returnTo" | "warnings">> {
  const [warnings, returnTo] = [keepNotes(task), wayBack(task)];
  const { refusal, losses } = await removeWorkplace(task);
  if (!refusal) return { warnings, returnTo };
  if (losses.work) warnings.push("the worktree changed while the gates ran, and that is not merged");
  return { leftovers: [...losses.leftovers], warnings };
}

/** Checks a task's work and merges it. With `needsHuman`, its worktree, its branch and the base are as they were. */
export function taskComplete(options: TaskCompleteOptions = {}): Promise<TaskChange> {
  return whileChangingTask(findHome(options), options.id, async (task) => {
    requireOpen(task);
    const { run, entry } = task;
    const terms = sealedTerms(task);
    const { parcels, gates, needs } = await inShift(run, terms, options, (shift) =>
      deliver(shift, taskCourier(task, terms), options),
    );
    const changed = parcels.flatMap((parcel) => parcel.changed);
    if (changed.length === 0 && needs.length === 0) {
      throw new ContextsError("not-ready", `\`${run.record.id}\` has no change that \`${entry.base}\` lacks`, {
        hint: `work in \`${entry.worktree}\`, or end it with \`contexts task drop ${run.record.id}\``,
      });
    }
    const applied = entry.shipped !== undefined;
    const tidied = applied ? await tidyUp(task) : {};
    return { ...(await viewTask(task)), applied, changed, gates, needsHuman: needs, ...tidied };
  });
}
