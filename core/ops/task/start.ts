import path from "node:path";
import type { TaskChange } from "../../../schema/generated/output/task.js";
import { ContextsError } from "../../base/error.js";
import { isFolder } from "../../base/files.js";
import { slugOf } from "../../base/words.js";
import { parseTaskHistory } from "../../contracts/policy/task-history.js";
import { readHistoryText } from "../../install/disk/project.js";
import { withoutSecrets } from "../../install/trust/secrets.js";
import { requireCheckout } from "../../sources/git/history.js";
import { signerOf } from "../../work/approval/decisions.js";
import { withRunContext } from "../../work/execution/with-run-context.js";
import type { ApprovedRepo } from "../../work/plan/approved-plan.js";
import { freeRunId, newRun, withRunLock } from "../../work/records/run-record.js";
import { findRunStorage } from "../../work/records/storage.js";
import { type Task, taskOf } from "../../work/tasks/find.js";
import { requirePrerequisites } from "../../work/tasks/prerequisites.js";
import { recordedView } from "../../work/tasks/progress.js";
import {
  approveTaskPlan,
  deriveTaskPlan,
  type OpeningOptions,
  runnerToOpen,
  startedTaskResult,
} from "../../work/tasks/start.js";
import {
  makeWorktree,
  markDropped,
  prepareTaskWorktree,
  removeTaskWorktree,
  withTasksMutex,
} from "../../work/tasks/worktree.js";
import { runWorktreesFolderOf } from "../../work/worktrees/attempt-worktrees.js";
import { chooseRunBranch } from "../../work/worktrees/run-branch.js";
import { install } from "../install.js";

export interface TaskStartOptions extends OpeningOptions {
  readonly agent: string;
  readonly description: string;
  /** Start although an agent that it requires has merged nothing. */
  readonly force?: boolean;
}

const LONGEST_ID = 40;

/** Gives an agent a branch, a worktree with its context, and a TASK.md. The terms are sealed here. */
export async function taskStart(options: TaskStartOptions): Promise<TaskChange> {
  const { dryRun } = options;
  const description = options.description.trim();
  if (description === "") {
    throw new ContextsError("usage", "a task needs a description", {
      hint: 'run `contexts task start <agent> "what to do"`',
    });
  }
  const storage = findRunStorage(options);
  const origin = requireCheckout(storage.project.checkout, "a task");
  const [[approvedPlan, agent], by] = await Promise.all([
    deriveTaskPlan(storage, options.agent, description, options),
    signerOf(storage, undefined),
  ]);
  if (!options.force) requirePrerequisites(agent, parseTaskHistory(readHistoryText(storage.project)));
  const runner = runnerToOpen(approvedPlan, options);
  const repository = approvedPlan.repositories[0] as ApprovedRepo;

  async function enter(): Promise<Task> {
    const id = freeRunId(storage, slugOf(`${agent.id} ${await withoutSecrets(description)}`, LONGEST_ID) || "task");
    const run = newRun(storage, { id, kind: "task", title: description });
    const worktree = path.join(runWorktreesFolderOf(run), repository.name);
    run.record.repositories.push({ ...(await chooseRunBranch(run, repository)), worktree });
    // The folder of a task whose record was deleted may still hold work.
    if (isFolder(worktree)) {
      throw new ContextsError("unmerged", `\`${worktree}\` is left from an earlier task`, {
        hint: "move it away, or word the task differently",
      });
    }
    return approveTaskPlan(run, approvedPlan, by, dryRun);
  }
  if (dryRun) return { ...recordedView(await enter()), applied: false };
  const { id } = (await withTasksMutex(origin, enter)).run.record;
  return withRunLock(storage, id, async (run) => {
    const task = taskOf(run);
    try {
      const worktree = await makeWorktree(task);
      await withRunContext(run, approvedPlan, { ...options, install }, (runContext) =>
        prepareTaskWorktree(runContext, task, worktree),
      );
    } catch (error) {
      markDropped(task);
      await removeTaskWorktree(task, { discard: "everything" });
      throw error;
    }
    return startedTaskResult(task, runner);
  });
}
