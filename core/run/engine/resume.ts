/** Readies a record for the engine, whether the run is new, was interrupted, or has had its answers. */
import fs from "node:fs";
import path from "node:path";
import type { Attempt, Need, RunRecord, WorkerRecord } from "../../../schema/generated/run.js";
import { statOf, unlessGone } from "../../base/files.js";
import { slugOf } from "../../base/words.js";
import { createBranch, findBranch } from "../../git/branches.js";
import { enterRepository } from "../branch.js";
import { deskFolderOf } from "../desk.js";
import { type Run, saveRun } from "../records.js";
import { builds } from "../roles.js";
import { announce, type Shift } from "../shift.js";
import { projectAt } from "../site.js";
import type { SealedRepo } from "../terms.js";
import { unseenWork } from "../unseen.js";
import { catchUp } from "./catch-up.js";
import { hire } from "./hire.js";
import { decisionOn, isQuestion } from "./needs.js";

async function openBranch(shift: Shift, repository: SealedRepo): Promise<void> {
  const { run } = shift;
  const { checkout } = projectAt(run.home, repository);
  let entry = run.record.repositories.find(({ id }) => id === repository.id);
  if (!entry) {
    entry = await enterRepository(run, repository);
    run.record.repositories.push(entry);
    saveRun(run);
    const warning = await unseenWork(run, shift.terms, repository, entry);
    if (warning) announce(shift, warning);
  }
  if (await findBranch(checkout, entry.branch)) await catchUp(shift, repository, entry);
  else await createBranch(checkout, entry.branch, entry.tip);
}

/** An agent, or a person tidying up, may have removed a worktree or cut it loose from its repository. */
function hasDesk(run: Run, { attempts, work }: WorkerRecord): boolean {
  const desk = deskFolderOf(run, attempts.at(-1) as Attempt);
  const names = unlessGone(() => fs.readdirSync(desk)) ?? [];
  const worktrees = names.filter((name) => statOf(path.join(desk, name, ".git"))?.isFile());
  return worktrees.length >= work.length;
}

/** Work that an agent finished is taken up from its desk. Anything less is begun again. */
function rewind(run: Run, worker: WorkerRecord, isToKeep: boolean): void {
  const { step } = worker;
  const isKept = isToKeep && step !== undefined && step !== "working" && (step === "judging" || hasDesk(run, worker));
  Object.assign(worker, { status: "pending", step: isKept ? step : undefined });
}

/** Whatever was running has lost its process. */
export function noteInterruption(run: Run): void {
  const { workers, gates, updatedAt } = run.record;
  for (const { attempts } of [...workers, ...gates]) {
    const last = attempts.at(-1);
    if (last && !last.endedAt) Object.assign(last, { endedAt: updatedAt, failure: "interrupted" });
  }
  for (const worker of workers) if (worker.status === "running") rewind(run, worker, true);
  for (const gate of gates) if (gate.status === "running") gate.status = "pending";
}

/** Whether a person has answered since the worker or gate last started. Some ids of needs recur. */
function isAnswered(record: RunRecord, need: Need): boolean {
  if (isQuestion(need)) return decisionOn(record, need.id) !== undefined;
  const part = [...record.workers, ...record.gates].find(({ id }) => id === (need.worker ?? need.gate));
  const since = part?.attempts.at(-1)?.startedAt ?? "";
  return (record.decisions ?? []).some((decision) => decision.need === need.id && decision.at >= since);
}

/** A no with a note says what to put right, so it is followed like a gate that failed. */
function followDenial(shift: Shift, need: Need): void {
  const { run, terms } = shift;
  const gate = terms.plan.gates.find(({ id }) => id === need.gate);
  const decision = run.record.decisions?.findLast((one) => one.need === need.id);
  if (!gate || decision?.answer !== "denied" || !decision.text) return;
  const objective = `${decision.by} denied the gate \`${gate.id}\` (${gate.criterion}): ${decision.text}`;
  for (const unit of new Set(gate.units ?? terms.plan.workers.filter(builds).flatMap(({ units }) => units))) {
    hire(shift, { id: `fix-${slugOf(unit)}`, archetype: "fixer", units: [unit], dependsOn: [], objective }, gate.id);
  }
}

/** Tries again what a person has answered and, unless the run was interrupted, all that takes no yes or no. */
function reopen(shift: Shift, wasInterrupted: boolean): void {
  const { run } = shift;
  const { record } = run;
  const needs = record.needsHuman;
  const waits = (need: Need): boolean => (wasInterrupted || isQuestion(need)) && !isAnswered(record, need);
  record.needsHuman = needs.filter(waits);
  for (const worker of record.workers.filter(({ status }) => status === "blocked")) {
    const need = needs.find((one) => one.worker === worker.id && one.kind !== "proposal");
    if (need && record.needsHuman.includes(need)) continue;
    const isAgentsFault =
      need?.kind === "approval" ? decisionOn(record, need.id) === "denied" : need?.kind !== "failed";
    rewind(run, worker, !isAgentsFault);
    worker.rounds = undefined;
  }
  const settled = needs.filter((need) => !record.needsHuman.includes(need));
  for (const gate of record.gates.filter(({ status }) => status === "failed")) {
    const isToRetry = !wasInterrupted || settled.some((need) => need.gate === gate.id);
    if (isToRetry) Object.assign(gate, { status: "pending", rounds: 0 });
  }
  for (const need of settled) followDenial(shift, need);
}

export async function resume(shift: Shift): Promise<void> {
  const { run, terms } = shift;
  const { record } = run;
  const wasInterrupted = record.status === "running";
  noteInterruption(run);
  reopen(shift, wasInterrupted);
  for (const state of [...record.workers, ...record.gates]) if (state.status === "skipped") state.status = "pending";
  // Only `ship` has a conflict to give a resolver.
  for (const one of record.workers) if (one.archetype === "resolver" && one.status !== "done") one.status = "skipped";
  for (const repository of terms.repositories) if (repository.charter) await openBranch(shift, repository);
}
