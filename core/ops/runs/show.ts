import type { RunView } from "../../../schema/generated/output/run.js";
import type { OneRunOptions } from "../../work/execution/options.js";
import { chooseRun } from "../../work/records/choose-run.js";
import { findRunStorage } from "../../work/records/storage.js";
import { currentApprovedPlan, viewRun } from "../../work/reports/run-view.js";

/** A run as it stands. If its plan waits, this is what an approval would sign. */
export async function runsShow(options: OneRunOptions): Promise<RunView> {
  const run = chooseRun(findRunStorage(options), options.id);
  return viewRun(run, await currentApprovedPlan(run, options));
}
