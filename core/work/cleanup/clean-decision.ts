/** Which runs `runs clean` removes, and why it keeps the others. */
import type { Standing } from "../../../schema/generated/output/run.js";
import type { CleanedRun, KeptRun, RunsCleaning } from "../../../schema/generated/output/runs.js";
import { toContextsError } from "../../base/error.js";
import type { Session } from "../../base/session.js";
import { openListedRun } from "../records/choose-run.js";
import { isRunLive, type Run } from "../records/run-record.js";
import type { RunStorage } from "../records/storage.js";
import { summarizeRun } from "../reports/summary.js";
import { findLeftovers, type Leftovers } from "./leftovers.js";

type CleanDecision = { readonly kept: KeptRun } | { readonly removed: CleanedRun; readonly leftovers: Leftovers };
type LossFilter = (loss: string) => boolean;

const UNFINISHED: Partial<Record<Standing, string>> = {
  waiting: "its plan waits for approval",
  approved: "its plan waits to be run",
  running: "it has not finished",
  interrupted: "it was interrupted, and can be resumed",
  needsHuman: "it waits for a person",
};

const keep = (id: string, reasons: string[], forceable = false): CleanDecision => ({
  kept: { id, reasons, forceable },
});

export async function decideClean(run: Run, session: Session, mayDiscard: LossFilter): Promise<CleanDecision> {
  const { id, kind, status } = summarizeRun(run);
  const leftovers = await findLeftovers(run, session);
  const { worktrees, branches, unmerged, ignored, obstacles } = leftovers;
  const unfinished = UNFINISHED[status] && (kind === "task" ? "the task is open" : UNFINISHED[status]);
  const discarded = [...(unfinished ? [unfinished] : []), ...unmerged];
  if (obstacles.length > 0) return keep(id, [...obstacles]);
  if (!discarded.every(mayDiscard)) return keep(id, discarded, true);
  const removed = {
    id,
    worktrees: worktrees.map(({ top }) => top),
    branches: branches.map(({ repository, name, tip }) => ({ repository, name, tip })),
    discarded,
    ...(ignored.length > 0 && { ignored: [...ignored] }),
  };
  return { removed, leftovers };
}

/** An error keeps the run that it came from, and does not affect the others. */
export async function cleanEach(
  storage: RunStorage,
  ids: readonly string[],
  decide: (run: Run) => Promise<CleanDecision>,
): Promise<Omit<RunsCleaning, "applied">> {
  const [removed, kept]: [CleanedRun[], KeptRun[]] = [[], []];
  for (const id of ids) {
    try {
      const run = openListedRun(storage, id);
      const decision = isRunLive(run) ? keep(id, ["it is running"]) : await decide(run);
      if ("kept" in decision) kept.push(decision.kept);
      else removed.push(decision.removed);
    } catch (error) {
      kept.push({ id, reasons: [toContextsError(error).message], forceable: false });
    }
  }
  return { removed, kept };
}
