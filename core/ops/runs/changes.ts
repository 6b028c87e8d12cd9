import type { RepositoryChanges } from "../../../schema/generated/output/runs.js";
import { currentApprovedPlan } from "../../work/approval/validity.js";
import type { OneRunOptions } from "../../work/execution/options.js";
import { chooseRun } from "../../work/records/choose-run.js";
import { runChangesOf } from "../../work/reports/changes.js";

/** The files that a run has changed. Those of an open task include what is not committed. */
export async function runsChanges(options: OneRunOptions): Promise<{ repositories: RepositoryChanges[] }> {
  const run = chooseRun(options);
  return { repositories: await runChangesOf(run, await currentApprovedPlan(run, options)) };
}
