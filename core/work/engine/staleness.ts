/** A gate or a review that passed must run again after a merge changes the files that it covers. */
import ignore from "ignore";
import type { PlannedGate } from "../../../schema/generated/plan.js";
import type { WorkerRecord } from "../../../schema/generated/run.js";
import type { RunContext } from "../execution/run-context.js";
import { type ApprovedPlan, repositoriesOf, repositoriesWithDependencies } from "../plan/approved-plan.js";
import { isBuilder, isReviewer } from "../records/roles.js";

interface Merged {
  readonly repository: string;
  readonly changed: readonly string[];
  /** Absent for a person's commits. */
  readonly by?: WorkerRecord;
}

function touches(approvedPlan: ApprovedPlan, { units, paths }: PlannedGate, { repository, changed }: Merged): boolean {
  const scope = units
    ? (paths ? repositoriesOf : repositoriesWithDependencies)(approvedPlan, units)
    : approvedPlan.repositories;
  if (!scope.some(({ id }) => id === repository)) return false;
  const matcher = paths && ignore({ allowRelativePaths: true }).add(paths);
  return changed.some((path) => matcher?.ignores(path) ?? true);
}

export function invalidateAfterMerge({ run: { record }, approvedPlan }: RunContext, merged: Merged): void {
  for (const state of record.gates) {
    const gate = approvedPlan.plan.gates.find(({ id }) => id === state.id) as PlannedGate;
    if (gate.worker || !touches(approvedPlan, gate, merged)) continue;
    if (state.status === "running") state.stale = true;
    else if (state.status === "passed" || (state.status === "failed" && gate.gateType !== "blocking")) {
      Object.assign(state, { status: "pending", evidence: undefined });
    }
  }
  // Two reviewers whose changes invalidated each other's verdict might never finish.
  if (merged.by && !isBuilder(merged.by)) return;
  for (const reviewer of record.workers.filter(isReviewer)) {
    if (!repositoriesOf(approvedPlan, reviewer.units).some(({ id }) => id === merged.repository)) continue;
    if (reviewer.status === "done") reviewer.status = "pending";
    else if (reviewer.step) reviewer.stale = true;
  }
}
