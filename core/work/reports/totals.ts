/** What a run stands at and has cost, from its record alone. */
import type { Standing } from "../../../schema/generated/output/run.js";
import type { Attempt, RunRecord, Usage, WorkerRecord } from "../../../schema/generated/run.js";
import { isApprovalOutdated } from "../approval/decisions.js";
import { isRunLive, type Run } from "../records/run-record.js";

export function runStatusOf(run: Run): Standing {
  const { status } = run.record;
  return run.kind !== "task" && status === "running" && !isRunLive(run) ? "interrupted" : status;
}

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

/** As `standingOf`, for a run whose plan now has this hash. An edited plan is waiting again. */
export function runStatusForPlan(run: Run, hash: string | undefined): Standing {
  const { approval, status } = run.record;
  const holds = approval ? approval.hash === hash && !isApprovalOutdated(run) : status === "cancelled";
  return holds ? runStatusOf(run) : "waiting";
}

/** How many of these agents' attempts have ended without a word on their cost. */
export function countUnpriced(workers: readonly Pick<WorkerRecord, "attempts">[]): number {
  return workers
    .flatMap(({ attempts }) => attempts)
    .filter(({ endedAt, usage }) => endedAt && usage?.costUsd === undefined).length;
}

/** With the time since the engine last saved, if one is at work. */
export function elapsedOf({ kind, elapsedMs = 0, updatedAt }: RunRecord, standing: Standing): number {
  return elapsedMs + (kind === "run" && standing === "running" ? Date.now() - Date.parse(updatedAt) : 0);
}
