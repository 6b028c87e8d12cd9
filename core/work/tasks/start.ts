/** What starting a task and starting it again have in common. */
import type { TaskChange } from "../../../schema/generated/output/task.js";
import { ContextsError } from "../../base/error.js";
import { type Agent, findAgent } from "../../contracts/policy/agents.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { MANIFEST_NAMES } from "../../formats/manifest/manifest.js";
import { pathsChangedSince } from "../../sources/git/history.js";
import { approvePlan } from "../approval/decisions.js";
import type { WorkOptions } from "../execution/options.js";
import { type ApprovedPlan, deriveApprovedPlan } from "../plan/approved-plan.js";
import { writePlanDraft } from "../plan/plan-file.js";
import { type Run, saveRun } from "../records/run-record.js";
import { markRunning } from "../records/status.js";
import type { RunStorage } from "../records/storage.js";
import { interactiveCommand } from "../runners/call.js";
import { chooseRunner, type Runner } from "../runners/choose.js";
import { openRunWorkspace } from "../workspace/workspace.js";
import { type Task, taskOf } from "./find.js";
import { recordedView } from "./progress.js";
import { draftTask } from "./task-plan.js";

export interface OpeningOptions extends WorkOptions {
  /** Return the command that opens a coding agent on the task, if there is such an agent. */
  readonly withAgent?: boolean;
}

export async function deriveTaskPlan(
  storage: RunStorage,
  name: string,
  description: string,
  options: WorkOptions,
): Promise<[ApprovedPlan, Agent]> {
  const runWorkspace = await openRunWorkspace(storage, options);
  const agent = findAgent(
    runWorkspace.units.flatMap((unit) => (unit.kind === "agent" ? unit.agent : [])),
    name,
  );
  return [await deriveApprovedPlan(runWorkspace, draftTask(agent, description), options), agent];
}

/** Only a runner that was asked for by name has to be there. */
export function runnerToOpen(
  { runners, settings }: ApprovedPlan,
  { runner, withAgent }: OpeningOptions,
): Runner | undefined {
  try {
    return withAgent ? chooseRunner(runner ?? settings.runner, runners, process.env) : undefined;
  } catch (error) {
    if (runner === undefined && error instanceof ContextsError) return undefined;
    throw error;
  }
}

export function approveTaskPlan(run: Run, approvedPlan: ApprovedPlan, by: string, dryRun?: boolean): Task {
  approvePlan(run, approvedPlan, by, dryRun);
  const task = taskOf(run);
  markRunning(run);
  task.worker.status = "running";
  if (dryRun) return task;
  writePlanDraft(run, approvedPlan);
  saveRun(run);
  return task;
}

export async function startedTaskResult(
  task: Task,
  runner: Runner | undefined,
  notes: readonly string[] = [],
): Promise<TaskChange> {
  const { origin, entry } = task;
  const edited = await pathsChangedSince(origin, entry.start);
  const warnings = edited
    .filter((file) => [LOCK_NAME, ...MANIFEST_NAMES].includes(file))
    .map(
      (file) =>
        `\`${file}\` is not committed to \`${entry.base}\` as it stands, so the worktree's context may differ from the contract`,
    );
  const command = runner && interactiveCommand(runner, `Read ${entry.taskFile}, and do the task in it.`);
  return {
    ...recordedView(task),
    applied: true,
    agentCommand: command && [...command],
    warnings: [...notes, ...warnings],
  };
}
