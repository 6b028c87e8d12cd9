/** A run's status, time and cost. These need neither git nor the project's files, so listing many runs is cheap. */
import type { Standing } from "../../../schema/generated/output/run.js";
import type { RunSummary } from "../../../schema/generated/output/runs.js";
import type { Attempt, RunRecord, Usage, WorkerRecord } from "../../../schema/generated/run.js";
import { errorData, toContextsError } from "../../base/error.js";
import { isApprovalOutdated } from "../approval/validity.js";
import { openNeeds } from "../execution/needs.js";
import { hashOfPlanDraft, readPlanDraft } from "../plan/plan-file.js";
import { isRunLive, type Run } from "../records/run-record.js";

/** `undefined` if no runner has reported any. */
export function addUsage(usages: readonly (Usage | undefined)[]): Usage | undefined {
  const known = usages.filter((usage) => usage !== undefined);
  if (known.length === 0) return undefined;
  const sum = (key: keyof Usage): number => known.reduce((total, usage) => total + (usage[key] ?? 0), 0);
  const costUsd = known.some((usage) => usage.costUsd !== undefined) ? Number(sum("costUsd").toFixed(6)) : undefined;
  return { inputTokens: sum("inputTokens"), outputTokens: sum("outputTokens"), costUsd };
}

export function runUsageOf({ planning, workers }: RunRecord): Usage | undefined {
  return addUsage([planning, ...workers.flatMap(({ attempts }) => attempts.map(({ usage }) => usage))]);
}

/** An attempt that has not ended counts up to `until`. */
export function attemptTimeOf(attempts: readonly Attempt[], until: string): number {
  return attempts.reduce((sum, { startedAt, endedAt = until }) => sum + Date.parse(endedAt) - Date.parse(startedAt), 0);
}

const runStatusOf = (run: Run): Standing =>
  run.kind !== "task" && run.record.status === "running" && !isRunLive(run) ? "interrupted" : run.record.status;

/** The status of a run whose plan now has this hash. An edited plan is waiting again. */
export function runStatusForPlan(run: Run, hash: string | undefined): Standing {
  const { approval, status } = run.record;
  const isValid = approval ? approval.hash === hash && !isApprovalOutdated(run) : status === "cancelled";
  return isValid ? runStatusOf(run) : "waiting";
}

/** How many of these agents' attempts have ended with no cost reported. */
export function countUnpriced(workers: readonly Pick<WorkerRecord, "attempts">[]): number {
  const attempts = workers.flatMap((worker) => worker.attempts);
  return attempts.filter(({ endedAt, usage }) => endedAt && usage?.costUsd === undefined).length;
}

/** With the time since the engine last saved, if one is at work. */
export function elapsedOf({ kind, elapsedMs = 0, updatedAt }: RunRecord, status: Standing): number {
  return elapsedMs + (kind === "run" && status === "running" ? Date.now() - Date.parse(updatedAt) : 0);
}

function stateOf(run: Run): Pick<RunSummary, "status" | "error"> {
  const status = runStatusOf(run);
  if (run.kind === "request" || ["waiting", "running", "shipped"].includes(status)) return { status };
  try {
    return { status: runStatusForPlan(run, hashOfPlanDraft(readPlanDraft(run))) };
  } catch (error) {
    return { status: runStatusForPlan(run, undefined), error: errorData(toContextsError(error)) };
  }
}

export function summarizeRun(run: Run): RunSummary {
  const { id, kind, title, createdAt, updatedAt, workers } = run.record;
  const state = stateOf(run);
  return {
    id,
    kind,
    title,
    ...state,
    createdAt,
    updatedAt,
    workers: workers.length,
    workersDone: workers.filter(({ status }) => status === "done").length,
    needsHuman: openNeeds(run.record).length,
    elapsedMs: elapsedOf(run.record, state.status),
    usage: runUsageOf(run.record),
    unpriced: kind === "run" ? countUnpriced(workers) : 0,
  };
}
