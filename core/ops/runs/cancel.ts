import type { RunCancellation } from "../../../schema/generated/output/runs.js";
import { ContextsError } from "../../base/error.js";
import { markInterrupted } from "../../work/engine/resume.js";
import type { OneRunOptions } from "../../work/execution/options.js";
import { stopProcess } from "../../work/records/cancel-request.js";
import { chooseRun } from "../../work/records/choose-run.js";
import { isRunLive, saveRun, withRunLock } from "../../work/records/run-record.js";
import { hasEnded, markStopped } from "../../work/records/status.js";
import { summarizeRun } from "../../work/reports/summary.js";

export interface CancelOptions extends OneRunOptions {
  readonly dryRun?: boolean;
}

/** Returns once the run's agents and commands have ended. `run` resumes it. */
export async function runsCancel(options: CancelOptions): Promise<RunCancellation> {
  const found = chooseRun(options);
  const { id, item } = found.record;
  if (found.kind === "task") {
    throw new ContextsError("usage", `\`${id}\` is a task`, { hint: `give it up with \`contexts task drop ${id}\`` });
  }
  const wasLive = isRunLive(found);
  if (options.dryRun) return { id, item, status: summarizeRun(found).status, cancelled: wasLive || !hasEnded(found) };
  await stopProcess(found);
  return withRunLock(found.storage, id, (run) => {
    const isOpen = !hasEnded(run);
    if (isOpen) {
      markInterrupted(run);
      markStopped(run, { cancelled: true });
      saveRun(run);
    }
    return { id, item, status: summarizeRun(run).status, cancelled: wasLive || isOpen };
  });
}
