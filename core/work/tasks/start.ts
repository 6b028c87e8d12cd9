/** What starting a task and starting it again have in common. */
import path from "node:path";
import type { TaskChange } from "../../../schema/generated/output/task.js";
import { ContextsError } from "../../base/error.js";
import { isFolder } from "../../base/files.js";
import { slugOf } from "../../base/words.js";
import { type Agent, findAgent } from "../../contracts/policy/agents.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { MANIFEST_NAMES } from "../../formats/manifest/manifest.js";
import { withoutSecrets } from "../../install/trust/secrets.js";
import { pathsChangedSince } from "../../sources/git/history.js";
import { approvePlan } from "../approval/decisions.js";
import type { WorkOptions } from "../execution/options.js";
import { type ApprovedPlan, type ApprovedRepo, deriveApprovedPlan } from "../plan/approved-plan.js";
import { writePlanDraft } from "../plan/plan-file.js";
import { freeRunId, newRun, type Run, saveRun } from "../records/run-record.js";
import { markRunning } from "../records/status.js";
import type { RunStorage } from "../records/storage.js";
import { interactiveCommand } from "../runners/call.js";
import { chooseRunner, type Runner } from "../runners/choose.js";
import { openRunWorkspace } from "../workspace/workspace.js";
import { runWorktreesFolderOf } from "../worktrees/attempt-worktrees.js";
import { chooseRunBranch } from "../worktrees/run-branch.js";
import { type Task, taskOf } from "./find.js";
import { recordedView } from "./progress.js";
import { draftTask } from "./task-plan.js";

export interface StartOptions extends WorkOptions {
  /** Return the command that opens a coding agent on the task, if there is such an agent. */
  readonly withAgent?: boolean;
}

const LONGEST_ID = 40;

export async function deriveTaskPlan(
  storage: RunStorage,
  name: string,
  description: string,
  options: WorkOptions,
): Promise<[ApprovedPlan, Agent]> {
  const workspace = await openRunWorkspace(storage, options);
  const agents = workspace.units.flatMap((unit) => (unit.kind === "agent" ? unit.agent : []));
  const agent = findAgent(agents, name);
  return [await deriveApprovedPlan(workspace, draftTask(agent, description), options), agent];
}

/** Chooses the id, the branch and the folder of a new task. It writes nothing. */
export async function newTaskRun(storage: RunStorage, approvedPlan: ApprovedPlan, agent: Agent): Promise<Run> {
  const { title } = approvedPlan.plan;
  const repository = approvedPlan.repositories[0] as ApprovedRepo;
  const id = freeRunId(storage, slugOf(`${agent.id} ${await withoutSecrets(title)}`, LONGEST_ID) || "task");
  const run = newRun(storage, { id, kind: "task", title });
  const worktree = path.join(runWorktreesFolderOf(run), repository.name);
  run.record.repositories.push({ ...(await chooseRunBranch(run, repository)), worktree });
  if (!isFolder(worktree)) return run;
  // The folder of a task whose record was deleted may still hold work.
  throw new ContextsError("unmerged", `\`${worktree}\` is left from an earlier task`, {
    hint: "move it away, or word the task differently",
  });
}

/** Only a runner that was asked for by name has to be there. */
export function runnerToOpen({ runners, settings }: ApprovedPlan, options: StartOptions): Runner | undefined {
  const { runner, withAgent } = options;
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

export async function startedTaskResult(task: Task, runner?: Runner, notes: string[] = []): Promise<TaskChange> {
  const { origin, entry } = task;
  const edited = await pathsChangedSince(origin, entry.start);
  const risk = `is not committed to \`${entry.base}\` as it stands, so the worktree's context may differ from the contract`;
  const warnings = edited.flatMap((file) =>
    [LOCK_NAME, ...MANIFEST_NAMES].includes(file) ? `\`${file}\` ${risk}` : [],
  );
  const command = runner && interactiveCommand(runner, `Read ${entry.taskFile}, and do the task in it.`);
  return {
    ...recordedView(task),
    applied: true,
    agentCommand: command && [...command],
    warnings: [...notes, ...warnings],
  };
}
