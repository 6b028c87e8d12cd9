import type { RunView, WorkerView } from "../../../schema/generated/output/run.js";
import { currentApprovedPlan } from "../../work/approval/validity.js";
import { verdictOf } from "../../work/engine/fixes.js";
import type { OneRunOptions } from "../../work/execution/options.js";
import { chooseRun } from "../../work/records/choose-run.js";
import { nextCommands } from "../../work/reports/explain.js";
import { viewRun } from "../../work/reports/run-view.js";
import { countUnpriced } from "../../work/reports/summary.js";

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
}

/** A run with all that a person reads before deciding on it, from one reading of its plan. */
export async function runsDetail(options: OneRunOptions): Promise<RunDetail> {
  const run = chooseRun(options);
  const approved = await currentApprovedPlan(run, options);
  const view = viewRun(run, approved);
  const unpriced = view.kind === "run" ? countUnpriced(view.workers) : 0;
  const workers = view.workers.map((worker) => ({ ...worker, verdict: verdictOf({ ...worker, work: [] }) }));
  return { ...view, workers, spec: approved.spec, next: nextCommands(view), unpriced };
}
