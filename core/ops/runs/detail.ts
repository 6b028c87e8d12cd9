import type { RunView, WorkerView } from "../../../schema/generated/output/run.js";
import { currentApprovedPlan } from "../../work/approval/validity.js";
import { verdictOf } from "../../work/engine/fixes.js";
import { isAnswered } from "../../work/execution/needs.js";
import type { OneRunOptions } from "../../work/execution/options.js";
import { type ApprovedPlan, deriveApprovedPlan, hashOfApprovedPlan } from "../../work/plan/approved-plan.js";
import { readPlanDraft } from "../../work/plan/plan-file.js";
import { chooseRun } from "../../work/records/choose-run.js";
import type { Run } from "../../work/records/run-record.js";
import { nextCommands } from "../../work/reports/explain.js";
import { viewRun } from "../../work/reports/run-view.js";
import { countUnpriced, summarizeRun } from "../../work/reports/summary.js";
import { openRunWorkspace } from "../../work/workspace/workspace.js";

export interface WorkerDetail extends WorkerView {
  /** Its result's, unless a verifier has refuted that. */
  readonly verdict?: string;
}

export interface RunDetail extends RunView {
  readonly workers: WorkerDetail[];
  /** The very text that `hash` covers. */
  readonly spec: string;
  /** The commands that move the run on, in order. */
  readonly next: readonly string[];
  /** The attempts for which the runner reported no cost. */
  readonly unpriced: number;
  /** The ids of the needs whose answers wait for the next `run`. */
  readonly answered: readonly string[];
}

function detailOf(run: Run, approved: ApprovedPlan): RunDetail {
  const view = viewRun(run, approved);
  const unpriced = view.kind === "run" ? countUnpriced(view.workers) : 0;
  const workers = view.workers.map((worker) => ({ ...worker, verdict: verdictOf({ ...worker, work: [] }) }));
  const answered = view.needsHuman.filter((need) => isAnswered(run.record, need)).map(({ id }) => id);
  return { ...view, workers, spec: approved.spec, next: nextCommands(view), unpriced, answered };
}

/** A run with all that a person reads before deciding on it, from one reading of its plan. */
export async function runsDetail(options: OneRunOptions): Promise<RunDetail> {
  const run = chooseRun(options);
  return detailOf(run, await currentApprovedPlan(run, options));
}

/** What `approve --plan` would cover, if a run has work left and its contracts, settings or commands have changed. */
export async function runsRevision(options: OneRunOptions): Promise<{ revised?: RunDetail }> {
  const run = chooseRun(options);
  const isPaused = ["approved", "needsHuman", "interrupted", "cancelled"].includes(summarizeRun(run).status);
  if (run.kind !== "run" || !isPaused) return {};
  const approved = await currentApprovedPlan(run, options);
  const derived = await deriveApprovedPlan(await openRunWorkspace(run.storage, options), readPlanDraft(run), options);
  return hashOfApprovedPlan(derived) === hashOfApprovedPlan(approved) ? {} : { revised: detailOf(run, derived) };
}
