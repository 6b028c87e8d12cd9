import type { RunSummary, RunsList, UnreadableRun } from "../../../schema/generated/output/runs.js";
import { errorData, toContextsError } from "../../base/error.js";
import type { Session } from "../../base/session.js";
import { isAnswered } from "../../work/execution/needs.js";
import { openListedRun } from "../../work/records/choose-run.js";
import { findRun, runIds } from "../../work/records/run-record.js";
import { findRunStorage } from "../../work/records/storage.js";
import { addUsage, summarizeRun } from "../../work/reports/summary.js";

/** Every run and task of the project, and what they have cost. A record that cannot be read hides no other. */
export async function runsList(options: Session = {}): Promise<RunsList> {
  const storage = findRunStorage(options);
  const runs: RunSummary[] = [];
  const unreadable: UnreadableRun[] = [];
  for (const id of runIds(storage)) {
    try {
      runs.push(summarizeRun(openListedRun(storage, id)));
    } catch (thrown) {
      const error = toContextsError(thrown);
      // Another process may have cleaned it away meanwhile.
      if (error.code !== "unknown-run") unreadable.push({ id, error: errorData(error) });
    }
  }
  runs.sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
  const sum = (key: "elapsedMs" | "unpriced"): number => runs.reduce((total, run) => total + run[key], 0);
  const usage = addUsage(runs.map((run) => run.usage));
  return { runs, unreadable, total: { elapsedMs: sum("elapsedMs"), usage, unpriced: sum("unpriced") } };
}

/** How many runs wait for a person's decision. The inbox counts its own. */
export async function runsWaiting(options: Session): Promise<{ count: number }> {
  const storage = findRunStorage(options);
  const waiting = (await runsList(options)).runs.filter(({ id, status }) => {
    const run = ["waiting", "needsHuman"].includes(status) && findRun(storage, id);
    if (!run || run.kind === "request") return false;
    return status === "waiting" || run.record.needsHuman.some((need) => !isAnswered(run.record, need));
  });
  return { count: waiting.length };
}
