/** Prepares a record for the engine, whether the run is new, was interrupted, or has been answered. */

import fs from "node:fs";
import path from "node:path";
import type { Attempt, Need, WorkerRecord } from "../../../schema/generated/run.js";
import { statOf, unlessGone } from "../../base/files.js";
import { createBranch, findBranch } from "../../sources/git/branches.js";
import { warnOfExcludedWork } from "../approval/checkout-warnings.js";
import { decisionOn, isAnswered, isQuestion } from "../execution/needs.js";
import { type RunContext, reportProgress } from "../execution/run-context.js";
import type { ApprovedRepo } from "../plan/approved-plan.js";
import { isBuilder } from "../records/roles.js";
import { type Run, saveRun } from "../records/run-record.js";
import { projectAt } from "../workspace/workspace.js";
import { attemptFolderOf } from "../worktrees/attempt-worktrees.js";
import { chooseRunBranch } from "../worktrees/run-branch.js";
import { addFixer } from "./fixes.js";
import { acceptOutsideCommits } from "./outside-commits.js";

async function openBranch(runContext: RunContext, repository: ApprovedRepo): Promise<void> {
  const { run } = runContext;
  const { checkout } = projectAt(run.storage, repository);
  let entry = run.record.repositories.find(({ id }) => id === repository.id);
  if (!entry) {
    entry = await chooseRunBranch(run, repository);
    run.record.repositories.push(entry);
    saveRun(run);
    const warning = await warnOfExcludedWork(run, runContext.approvedPlan, repository, entry);
    if (warning) reportProgress(runContext, warning);
  }
  if (await findBranch(checkout, entry.branch)) await acceptOutsideCommits(runContext, entry);
  else await createBranch(checkout, entry.branch, entry.tip);
}

/** An agent, or a person tidying up, may have removed a worktree or cut it loose from its repository. */
function hasWorktrees(run: Run, { attempts, work }: WorkerRecord): boolean {
  const folder = attemptFolderOf(run, attempts.at(-1) as Attempt);
  const names = unlessGone(() => fs.readdirSync(folder)) ?? [];
  const worktrees = names.filter((name) => statOf(path.join(folder, name, ".git"))?.isFile());
  return worktrees.length >= work.length;
}

/** Work that an agent finished continues from its worktrees. Unfinished work starts again. */
function resetInterrupted(run: Run, worker: WorkerRecord, isToKeep: boolean): void {
  const { step } = worker;
  const isKept =
    isToKeep && step !== undefined && step !== "working" && (step === "judging" || hasWorktrees(run, worker));
  Object.assign(worker, { status: "pending", step: isKept ? step : undefined });
}

/** Whatever was running has lost its process. */
export function markInterrupted(run: Run): void {
  const { workers, gates, updatedAt } = run.record;
  for (const { attempts } of [...workers, ...gates]) {
    const last = attempts.at(-1);
    if (last && !last.endedAt) Object.assign(last, { endedAt: updatedAt, failure: "interrupted" });
  }
  for (const worker of workers) if (worker.status === "running") resetInterrupted(run, worker, true);
  for (const gate of gates) if (gate.status === "running") gate.status = "pending";
}

/** A denial with a note says what to fix, so it is handled like a failed gate. */
function handleDenial(runContext: RunContext, need: Need): void {
  const { run, approvedPlan } = runContext;
  const gate = approvedPlan.plan.gates.find(({ id }) => id === need.gate);
  const decision = run.record.decisions?.findLast((one) => one.need === need.id);
  if (!gate || decision?.answer !== "denied" || !decision.text) return;
  const objective = `${decision.by} denied the gate \`${gate.id}\` (${gate.criterion}): ${decision.text}`;
  for (const unit of new Set(gate.units ?? approvedPlan.plan.workers.filter(isBuilder).flatMap(({ units }) => units))) {
    addFixer(runContext, unit, objective, gate.id);
  }
}

/** Retries what a person has answered and, unless the run was interrupted, every need that is not a question. */
function reopen(runContext: RunContext, wasInterrupted: boolean): void {
  const { run } = runContext;
  const { record } = run;
  const needs = record.needsHuman;
  const waits = (need: Need): boolean => (wasInterrupted || isQuestion(need)) && !isAnswered(record, need);
  record.needsHuman = needs.filter(waits);
  for (const worker of record.workers.filter(({ status }) => status === "blocked")) {
    const need = needs.find((one) => one.worker === worker.id && one.kind !== "proposal");
    if (need && record.needsHuman.includes(need)) continue;
    const isAgentsFault =
      need?.kind === "approval" ? decisionOn(record, need.id) === "denied" : need?.kind !== "failed";
    resetInterrupted(run, worker, !isAgentsFault);
    worker.rounds = undefined;
  }
  const settled = needs.filter((need) => !record.needsHuman.includes(need));
  for (const gate of record.gates.filter(({ status }) => status === "failed")) {
    const isToRetry = !wasInterrupted || settled.some((need) => need.gate === gate.id);
    if (isToRetry) Object.assign(gate, { status: "pending", rounds: 0 });
  }
  for (const need of settled) handleDenial(runContext, need);
}

export async function resumeRun(runContext: RunContext): Promise<void> {
  const { run, approvedPlan } = runContext;
  const { record } = run;
  const wasInterrupted = record.status === "running";
  markInterrupted(run);
  reopen(runContext, wasInterrupted);
  for (const state of [...record.workers, ...record.gates]) if (state.status === "skipped") state.status = "pending";
  // Only `ship` has a conflict to give a resolver.
  for (const one of record.workers) if (one.archetype === "resolver" && one.status !== "done") one.status = "skipped";
  for (const repository of approvedPlan.repositories) if (repository.charter) await openBranch(runContext, repository);
}
