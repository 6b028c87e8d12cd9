import type { RunView } from "../../schema/generated/output/run.js";
import type { Need } from "../../schema/generated/run.js";
import { ContextsError } from "../base/error.js";
import { signerOf } from "../work/approval/decisions.js";
import type { ApproveOptions } from "../work/execution/options.js";
import { decide } from "../work/planning/decide.js";
import { saveRun, withRunLock } from "../work/records/run-record.js";
import { findRunStorage } from "../work/records/storage.js";
import { viewRun } from "../work/reports/run-view.js";

export interface ApproveResult extends RunView {
  /** The questions that were answered. None if it was the plan. */
  readonly decided: readonly Need[];
}

/** Approves or denies a plan exactly as it stands, or answers the questions of its run. */
export async function approve(options: ApproveOptions): Promise<ApproveResult> {
  if (options.plan && options.needs?.length) {
    throw new ContextsError("usage", "`--plan` answers no question", { hint: "approve the plan first, then answer" });
  }
  const storage = findRunStorage(options);
  const by = await signerOf(storage, options.by);
  return withRunLock(storage, options.id, async (run) => {
    const { approved, decided } = await decide(run, { ...options, by });
    if (!options.dryRun) saveRun(run);
    return { ...viewRun(run, approved), decided };
  });
}
