/** Every change of a record's status. It is read-only elsewhere. The caller saves the record. */
import type { RunStatus, Signature } from "../../../schema/generated/run.js";
import type { Run } from "./run-record.js";

function setStatus({ record }: Run, status: RunStatus): void {
  Object.assign(record, { status });
}

/** Approving the same plan again leaves a run where it is, unless that plan had been denied. */
export function markApproved(run: Run, approval: Signature): void {
  const { record } = run;
  const isNew = record.approval?.hash !== approval.hash || record.status === "denied";
  record.approval = approval;
  if (isNew && record.status !== "running") setStatus(run, "approved");
}

export function markDenied(run: Run, denial: Signature): void {
  run.record.approval = denial;
  setStatus(run, "denied");
}

export function markWaiting(run: Run): void {
  run.record.approval = undefined;
  setStatus(run, "waiting");
}

/** A task or a request starts afresh. A planned run keeps the needs that nobody has answered. */
export function markRunning(run: Run): void {
  if (run.kind !== "run") run.record.needsHuman = [];
  setStatus(run, "running");
}

/** Work has stopped: the run is done, unless it was cancelled or needs a person. */
export function markStopped(run: Run, { cancelled = false } = {}): void {
  setStatus(run, cancelled ? "cancelled" : run.record.needsHuman.length > 0 ? "needsHuman" : "done");
}

export const markShipped = (run: Run): void => setStatus(run, "shipped");

export const hasEnded = ({ record }: Run): boolean =>
  ["denied", "cancelled", "done", "shipped"].includes(record.status);
