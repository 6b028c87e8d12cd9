/** A run as commands, the dashboard and the report show it. */
import fs from "node:fs";
import type { CommandView, RunView, WorkerView } from "../../../schema/generated/output/run.js";
import type { GateRecord, WorkerRecord } from "../../../schema/generated/run.js";
import { sha256 } from "../../base/hash.js";
import { shellWord } from "../../base/shell.js";
import { syncRecordWithPlan } from "../approval/decisions.js";
import { markInterrupted } from "../engine/resume.js";
import { openNeeds } from "../execution/needs.js";
import { type ApprovedPlan, hashOfApprovedPlan, readApprovedPlan, repositoriesOf } from "../plan/approved-plan.js";
import { unverifiedCriteria } from "../plan/check-plan.js";
import { hashOfPlanDraft, planFileOf } from "../plan/plan-file.js";
import { workerContractOf } from "../plan/worker-contract.js";
import { isRunLive, nowIso, type Run } from "../records/run-record.js";
import { attemptFolderOf } from "../worktrees/attempt-worktrees.js";
import { addUsage, attemptTimeOf, elapsedOf, runStatusForPlan, runUsageOf } from "./summary.js";

export function approvedCommandsOf({ plan, repositories, runners }: ApprovedPlan): CommandView[] {
  const view = (use: CommandView["use"], name: string, command: string): CommandView => ({ use, name, command });
  return [
    ...repositories.flatMap(({ id, setup }) => (setup ? view("setup", id, setup) : [])),
    ...plan.gates.flatMap(({ id, command }) => (command ? view("gate", id, command) : [])),
    ...Object.entries(runners).map(([name, argv]) => view("runner", name, argv.map(shellWord).join(" "))),
  ];
}

function viewWorker(run: Run, approved: ApprovedPlan, worker: WorkerRecord, until: string): WorkerView {
  const { work, rounds: _, stale: __, ...shown } = worker;
  const [only, other] = repositoriesOf(approved, worker.units);
  const last = worker.attempts.at(-1);
  const folder = last && worker.status !== "done" ? attemptFolderOf(run, last) : undefined;
  return {
    ...shown,
    repository: other ? null : (only?.id ?? null),
    // The largest part by far, and only JSON and the pages show it.
    get contract() {
      return workerContractOf(approved, worker);
    },
    elapsedMs: attemptTimeOf(worker.attempts, until),
    usage: addUsage(worker.attempts.map(({ usage }) => usage)),
    changed: work.flatMap(({ repository, changed = [] }) => changed.map((at) => (other ? `${repository}/${at}` : at))),
    desk: folder && fs.existsSync(folder) ? folder : undefined,
  };
}

/** Covers the approved plan, and what the open proposals would add to it. */
export function hashOfView({ record }: Run, approved: ApprovedPlan): string {
  const added = openNeeds(record).flatMap(({ additions }) => additions?.hash ?? []);
  const hash = hashOfApprovedPlan(approved);
  return added.length > 0 ? sha256([hash, ...added].join()) : hash;
}

/** `approved` is as `currentApprovedPlan` returns it. */
export function viewRun(run: Run, approved: ApprovedPlan): RunView {
  const { plan } = approved;
  const hash = hashOfPlanDraft(approved);
  const record = structuredClone(run.record);
  // A process that was killed could not record that its workers and gates stopped.
  if (run.kind !== "task" && !isRunLive(run)) markInterrupted({ ...run, record });
  syncRecordWithPlan(record, plan, run.record.approval?.hash === hash ? plan : readApprovedPlan(run)?.plan);
  const { id, kind, title, origin, approval, repositories, decisions = [], runner, createdAt, updatedAt } = record;
  const status = runStatusForPlan(run, hash);
  const until = status === "running" ? nowIso() : updatedAt;
  const states = new Map(record.gates.map((state) => [state.id, state]));
  return {
    id,
    kind,
    title,
    status,
    origin,
    item: record.item,
    route: plan.route,
    complexity: plan.complexity,
    reasons: plan.reasons ?? [],
    risks: plan.risks ?? [],
    brief: plan.brief,
    hash: hashOfView(run, approved),
    approval: approval && status !== "waiting" ? { by: approval.by, at: approval.at } : undefined,
    planFile: planFileOf(run),
    folder: run.folder,
    workers: record.workers.map((worker) => viewWorker(run, approved, worker, until)),
    gates: plan.gates.map((gate) => {
      const { rounds: _, stale: __, ...state } = states.get(gate.id) as GateRecord;
      return { ...gate, ...state };
    }),
    commands: approvedCommandsOf(approved),
    unverified: unverifiedCriteria(plan),
    repositories,
    needsHuman: openNeeds(record),
    decisions,
    runner,
    createdAt,
    updatedAt,
    elapsedMs: elapsedOf(record, status),
    usage: runUsageOf(record),
  };
}
