/** A run in one line. It needs neither git nor the project's files, so a thousand are cheap. */
import type { RunSummary } from "../../../schema/generated/output/runs.js";
import { errorData, toContextsError } from "../../base/error.js";
import { openNeeds } from "../execution/needs.js";
import { hashOfPlanDraft, readPlanDraft } from "../plan/plan-file.js";
import type { Run } from "../records/run-record.js";
import { countUnpriced, elapsedOf, runStatusForPlan, runStatusOf, runUsageOf } from "./totals.js";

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
