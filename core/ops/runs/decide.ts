/** The decisions that are taken on a page. Each is refused unless the record is still the one that was read. */
import { ContextsError } from "../../base/error.js";
import type { Session } from "../../base/session.js";
import { decideNeed, refuseClosed, signerOf, withdrawApproval } from "../../work/approval/decisions.js";
import { isQuestion } from "../../work/execution/needs.js";
import { type Run, saveRun, withRunLock } from "../../work/records/run-record.js";
import { findRunStorage } from "../../work/records/storage.js";

interface ShownRun extends Session {
  readonly id: string;
  /** The record's, as it was shown. */
  readonly updatedAt: string;
}

export function refuseStale(message: string): never {
  throw new ContextsError("unapproved", message, { hint: "read it again as it now stands" });
}

async function changeShownRun(options: ShownRun, change: (run: Run, by: string) => void): Promise<{ id: string }> {
  const { id, updatedAt } = options;
  const storage = findRunStorage(options);
  const by = await signerOf(storage, undefined);
  return withRunLock(storage, id, (run) => {
    refuseClosed(run);
    if (run.record.updatedAt !== updatedAt) refuseStale(`\`${id}\` has changed meanwhile`);
    change(run, by);
    saveRun(run);
    return { id };
  });
}

/** Answers one need that takes no yes or no, as `run --answer` answers them all. */
export function runsAnswer(options: ShownRun & { need: string; text: string }): Promise<{ id: string }> {
  return changeShownRun(options, (run, by) => {
    const need = run.record.needsHuman.find((one) => one.id === options.need && !isQuestion(one));
    if (!need) refuseStale(`\`${options.need}\` waits for no answer in words`);
    decideNeed(run, need, { answer: "answered", by, text: options.text });
  });
}

/** Takes back the approval of a plan that has not been run since. */
export function runsWithdraw(options: ShownRun): Promise<{ id: string }> {
  return changeShownRun(options, (run, by) => {
    if (run.record.status !== "approved") refuseStale(`\`${options.id}\` has no approval that waits to be run`);
    withdrawApproval(run, by);
  });
}
