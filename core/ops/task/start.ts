import path from "node:path";
import type { TaskChange } from "../../../schema/generated/output/task.js";
import { ContextsError } from "../../base/error.js";
import { isFolder } from "../../base/files.js";
import { slugOf } from "../../base/words.js";
import { parseHistory } from "../../contract/history.js";
import { readHistoryText } from "../../disk/project.js";
import { requireCheckout } from "../../git/history.js";
import { signerOf } from "../../run/approval.js";
import { enterRepository } from "../../run/branch.js";
import { desksOf } from "../../run/desk.js";
import { findHome } from "../../run/home.js";
import { freeRunId, newRun, whileChanging } from "../../run/records.js";
import { type Task, taskOf } from "../../run/task/find.js";
import { requirePrerequisites } from "../../run/task/order.js";
import { recordedView } from "../../run/task/work.js";
import { furnishWorktree, inTaskTurn, makeWorktree, markDropped, removeWorkplace } from "../../run/task/workplace.js";
import type { SealedRepo } from "../../run/terms.js";
import { withoutSecrets } from "../../trust/secrets.js";
import { inShift } from "../flow/shift.js";
import { begun, type OpeningOptions, runnerToOpen, seal, termsFor } from "./opening.js";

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
  const home = findHome(options);
  const origin = requireCheckout(home.project.checkout, "a task");
  const [[terms, agent], by] = await Promise.all([
    termsFor(home, options.agent, description, options),
    signerOf(home, undefined),
  ]);
  if (!options.force) requirePrerequisites(agent, parseHistory(readHistoryText(home.project)));
  const runner = runnerToOpen(terms, options);
  const repository = terms.repositories[0] as SealedRepo;

  async function enter(): Promise<Task> {
    const id = freeRunId(home, slugOf(`${agent.id} ${await withoutSecrets(description)}`, LONGEST_ID) || "task");
    const run = newRun(home, { id, kind: "task", title: description });
    const worktree = path.join(desksOf(run), repository.name);
    run.record.repositories.push({ ...(await enterRepository(run, repository)), worktree });
    // The folder of a task whose record was deleted may still hold work.
    if (isFolder(worktree)) {
      throw new ContextsError("unmerged", `\`${worktree}\` is left from an earlier task`, {
        hint: "move it away, or word the task differently",
      });
    }
    return seal(run, terms, by, dryRun);
  }
  if (dryRun) return { ...recordedView(await enter()), applied: false };
  const { id } = (await inTaskTurn(origin, enter)).run.record;
  return whileChanging(home, id, async (run) => {
    const task = taskOf(run);
    try {
      const worktree = await makeWorktree(task);
      await inShift(run, terms, options, (shift) => furnishWorktree(shift, task, worktree));
    } catch (error) {
      markDropped(task);
      await removeWorkplace(task, { discard: "everything" });
      throw error;
    }
    return begun(task, runner);
  });
}
