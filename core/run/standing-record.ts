import type { RunRecord } from "../../schema/generated/run.js";
import { noteInterruption } from "./engine/resume.js";
import { isLive, type Run } from "./records.js";

/** A copy of the record to show. A process that was killed could not note in it that its workers and gates stopped. */
export function standingRecord(run: Run): RunRecord {
  const record = structuredClone(run.record);
  if (record.kind === "run" && !isLive(run)) noteInterruption({ ...run, record });
  return record;
}
