import type { RunRecord } from "../../../schema/generated/run.js";
import { markInterrupted } from "../engine/resume.js";
import { isRunLive, type Run } from "../records/run-record.js";

/** A copy of the record to show. A process that was killed could not note in it that its workers and gates stopped. */
export function currentRecord(run: Run): RunRecord {
  const record = structuredClone(run.record);
  if (run.kind !== "task" && !isRunLive(run)) markInterrupted({ ...run, record });
  return record;
}
