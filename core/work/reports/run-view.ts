/** A run as commands, the dashboard and the report show it. */
import fs from "node:fs";
import type { CommandView, RunView, WorkerView } from "../../../schema/generated/output/run.js";
import type { GateRecord, WorkerRecord } from "../../../schema/generated/run.js";
import { sha256 } from "../../base/hash.js";
import type { Session } from "../../base/session.js";
import { shellWord } from "../../base/shell.js";
import { isApprovalOutdated, syncRecordWithPlan } from "../approval/decisions.js";
import { openNeeds } from "../execution/needs.js";
import {
  type ApprovedPlan,
  deriveApprovedPlan,
  hashOfApprovedPlan,
  readApprovedPlan,
  repositoriesOf,
  requireRequestContract,
} from "../plan/approved-plan.js";
import { unverifiedCriteria } from "../plan/check-plan.js";
import { hashOfPlanDraft, planFileOf, readPlanDraft } from "../plan/plan-file.js";
import { workerContractOf } from "../plan/worker-contract.js";
import { isRunLive, nowIso, type Run } from "../records/run-record.js";
import { openRunWorkspace } from "../workspace/workspace.js";
import { attemptFolderOf } from "../worktrees/attempt-worktrees.js";
import { currentRecord } from "./current-record.js";
import { addUsage, attemptTimeOf, elapsedOf, runStatusForPlan, runUsageOf } from "./totals.js";

export function approvedCommandsOf({ plan, repositories, runners }: ApprovedPlan): CommandView[] {
  return [
    ...repositories.flatMap(({ id, setup }): CommandView[] =>
      setup ? [{ use: "setup", name: id, command: setup }] : [],
    ),
    ...plan.gates.flatMap(({ id, command }): CommandView[] => (command ? [{ use: "gate", name: id, command }] : [])),
    ...Object.entries(runners).map(
      ([name, argv]): CommandView => ({ use: "runner", name, command: argv.map(shellWord).join(" ") }),
    ),
  ];
}

function viewWorker(run: Run, approvedPlan: ApprovedPlan, worker: WorkerRecord, until: string): WorkerView {
  const { work, rounds: _, stale: __, ...shown } = worker;
  const [only, other] = repositoriesOf(approvedPlan, worker.units);
  const last = worker.attempts.at(-1);
  const desk = last && worker.status !== "done" ? attemptFolderOf(run, last) : undefined;
  return {
    ...shown,
    repository: other ? null : (only?.id ?? null),
    // The largest part by far, and only JSON and the pages show it.
    get contract() {
      return workerContractOf(approvedPlan, worker);
    },
    elapsedMs: attemptTimeOf(worker.attempts, until),
    usage: addUsage(worker.attempts.map(({ usage }) => usage)),
    changed: work.flatMap(({ repository, changed = [] }) =>
      changed.map((file) => (other ? `${repository}/${file}` : file)),
    ),
    desk: desk && fs.existsSync(desk) ? desk : undefined,
  };
}

/** Covers the approved plan, and what the open proposals would add to it. */
export function hashOfView({ record }: Run, approvedPlan: ApprovedPlan): string {
  const added = openNeeds(record).flatMap(({ additions }) => additions?.hash ?? []);
  return added.length > 0
    ? sha256([hashOfApprovedPlan(approvedPlan), ...added].join())
    : hashOfApprovedPlan(approvedPlan);
}

/** `approvedPlan` is as `currentApprovedPlan` returns it. */
export function viewRun(run: Run, approvedPlan: ApprovedPlan): RunView {
  const { plan } = approvedPlan;
  const hash = hashOfPlanDraft(approvedPlan);
  const record = currentRecord(run);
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
    hash: hashOfView(run, approvedPlan),
    approval: approval && status !== "waiting" ? { by: approval.by, at: approval.at } : undefined,
    planFile: planFileOf(run),
    folder: run.folder,
    workers: record.workers.map((worker) => viewWorker(run, approvedPlan, worker, until)),
    gates: plan.gates.map((gate) => {
      const { rounds: _, stale: __, ...state } = states.get(gate.id) as GateRecord;
      return { ...gate, ...state };
    }),
    commands: approvedCommandsOf(approvedPlan),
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

/** The approved plan while it is valid, and otherwise what an approval would now cover. */
export async function currentApprovedPlan(run: Run, session: Session): Promise<ApprovedPlan> {
  if (run.kind === "request") return requireRequestContract(run);
  const isSettled = run.record.status === "shipped" || (run.record.status === "running" && isRunLive(run));
  const stored = isSettled ? readApprovedPlan(run) : undefined;
  if (stored) return stored;
  const draft = readPlanDraft(run);
  const isApproved = run.record.approval?.hash === hashOfPlanDraft(draft) && !isApprovalOutdated(run);
  return (
    (isApproved ? readApprovedPlan(run) : undefined) ??
    deriveApprovedPlan(await openRunWorkspace(run.storage, session), draft, session)
  );
}
