import { setTimeout } from "node:timers/promises";
import type { RunCancellation } from "../../../schema/generated/output/runs.js";
import { ContextsError } from "../../base/error.js";
import { markInterrupted } from "../../work/engine/resume.js";
import { requestCancel } from "../../work/records/cancel-request.js";
import { chooseRun } from "../../work/records/choose-run.js";
import { isRunLive, type Run, saveRun, withRunLock } from "../../work/records/run-record.js";
import { markStopped } from "../../work/records/status.js";
import { findRunStorage } from "../../work/records/storage.js";
import { summarizeRun } from "../../work/reports/summary.js";
import type { OneRunOptions } from "./options.js";

export interface CancelOptions extends OneRunOptions {
  readonly dryRun?: boolean;
}

const POLL_MS = 50;
const TIMEOUT_MS = 60_000;

const hasEnded = ({ record }: Run): boolean => ["denied", "cancelled", "done", "shipped"].includes(record.status);

/** It asks again and again, because an engine that is just starting clears the requests that it finds. */
async function stopProcess(run: Run): Promise<void> {
  const deadline = Date.now() + TIMEOUT_MS;
  while (isRunLive(run)) {
    if (Date.now() > deadline) {
      throw new ContextsError("busy", `\`${run.record.id}\` has not stopped after ${TIMEOUT_MS / 1000} s`, {
        hint: "its `contexts` may be suspended or asking a question: end it in its terminal",
      });
    }
    requestCancel(run);
    await setTimeout(POLL_MS);
  }
}

/** Returns once the run's agents and commands have ended. `run` resumes it. */
export async function runsCancel(options: CancelOptions): Promise<RunCancellation> {
  const storage = findRunStorage(options);
  const found = chooseRun(storage, options.id);
  const { id, kind, item } = found.record;
  if (kind === "task") {
    throw new ContextsError("usage", `\`${id}\` is a task`, { hint: `give it up with \`contexts task drop ${id}\`` });
  }
  const wasLive = isRunLive(found);
  if (options.dryRun) return { id, item, status: summarizeRun(found).status, cancelled: wasLive || !hasEnded(found) };
  await stopProcess(found);
  return withRunLock(storage, id, (run) => {
    const isOpen = !hasEnded(run);
    if (isOpen) {
      markInterrupted(run);
      markStopped(run, { cancelled: true });
      saveRun(run);
    }
    return { id, item, status: summarizeRun(run).status, cancelled: wasLive || isOpen };
  });
}
