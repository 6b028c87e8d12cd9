import type { RunView } from "../../../schema/generated/output/run.js";
import { currentApprovedPlan } from "../../work/approval/validity.js";
import type { OneRunOptions } from "../../work/execution/options.js";
import { chooseRun } from "../../work/records/choose-run.js";
import { viewRun } from "../../work/reports/run-view.js";

/** A run as it stands. If its plan waits, this is what an approval would cover. */
export async function runsShow(options: OneRunOptions): Promise<RunView> {
  const run = chooseRun(options);
  return viewRun(run, await currentApprovedPlan(run, options));
}
