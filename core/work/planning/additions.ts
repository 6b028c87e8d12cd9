/** A proposal for a unit that is new to the plan brings a boundary and commands that nobody has approved yet. */
import type { Additions, Need } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { sha256 } from "../../base/hash.js";
import type { Session } from "../../base/session.js";
import { openNeeds } from "../execution/needs.js";
import { type ApprovedPlan, deriveApprovedPlan, repositoriesWithDependencies, unitsOf } from "../plan/approved-plan.js";
import type { Run } from "../records/run-record.js";
import { approvedCommandsOf } from "../reports/run-view.js";
import { openRunWorkspace, type RunWorkspace } from "../workspace/workspace.js";
import { withProposedWorkers } from "./amend.js";

function newUnitsOf(approvedPlan: ApprovedPlan, { proposed }: Need): string[] {
  return (proposed?.units ?? []).filter((id) => unitsOf(approvedPlan, [id]).length === 0);
}

/** What approving `need` adds to `approvedPlan`. `amended` is the plan with the proposed worker. */
export function additionsOf(approvedPlan: ApprovedPlan, amended: ApprovedPlan, need: Need): Additions | undefined {
  const ids = newUnitsOf(approvedPlan, need);
  if (ids.length === 0) return undefined;
  const units = unitsOf(amended, ids);
  const known = new Set(approvedCommandsOf(approvedPlan).map(({ use, name }) => `${use} ${name}`));
  return {
    hash: sha256(JSON.stringify([units, repositoriesWithDependencies(amended, ids)])),
    allow: units.flatMap(({ contract }) => contract.writeBoundary.allow),
    commands: approvedCommandsOf(amended).flatMap(({ use, name, command }) =>
      known.has(`${use} ${name}`) ? [] : command,
    ),
  };
}

/** Notes on each open proposal what it would add, so that a person reads that with the question. The caller saves. */
export async function recordAdditions(run: Run, approvedPlan: ApprovedPlan, session: Session): Promise<void> {
  let workspace: RunWorkspace | undefined;
  for (const need of openNeeds(run.record).filter((one) => newUnitsOf(approvedPlan, one).length > 0)) {
    try {
      workspace ??= await openRunWorkspace(run.storage, session);
      const draft = withProposedWorkers(run.record, approvedPlan, [need], workspace.units);
      const amended = await deriveApprovedPlan(workspace, draft, session);
      need.additions = additionsOf(approvedPlan, amended, need);
    } catch (error) {
      // The unit may not exist, or the project's files may be broken. `approve` reports either.
      if (!(error instanceof ContextsError)) throw error;
      need.additions = undefined;
    }
  }
}
