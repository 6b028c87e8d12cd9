import type { RunExplanation } from "../../../schema/generated/output/runs.js";
import type { PartOptions } from "../../work/execution/options.js";
import { chooseWorkerOrGate, findWorkerOrGate } from "../../work/records/choose-run.js";
import { explainRun, explainWorkerOrGate } from "../../work/reports/explain.js";
import { runsShow } from "./show.js";

/** Why a run, or one of its workers or gates, is as it is, and what to do next. */
export async function runsWhy(options: PartOptions): Promise<RunExplanation> {
  const { run, name } = chooseWorkerOrGate(options);
  const view = await runsShow({ ...options, id: run.record.id });
  if (name === undefined) return explainRun(view);
  return explainWorkerOrGate(view, findWorkerOrGate(view.id, [...view.workers, ...view.gates], name));
}
