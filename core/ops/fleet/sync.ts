import type { ChangesResult } from "../../../schema/generated/output/changes.js";
import { withPool } from "../../base/session.js";
import { type Approvals, assignApprovals } from "../../install/fleet/assign-approvals.js";
import {
  type FleetResult,
  type RepoStep,
  runInRepos,
  toFleetResult,
  whereInstalled,
} from "../../install/fleet/run-in-repos.js";
import { findWorkspace } from "../../install/fleet/workspace.js";
import type { ChangeOptions } from "../../install/pipeline/plan.js";
import { sync } from "../sync.js";

export async function syncAll(given: Omit<ChangeOptions, "confirm"> = {}): Promise<FleetResult<ChangesResult>> {
  const options = withPool(given);
  const { members } = await findWorkspace(options);
  const stepWith = (approvals: Approvals): RepoStep<ChangesResult> =>
    whereInstalled("change", async ({ folder }) => ({
      ok: true,
      result: await sync({ ...options, ...approvals, cwd: folder }),
    }));
  const approvalsOf = await assignApprovals(members, options, stepWith);
  return toFleetResult(await runInRepos(members, options, (member) => stepWith(approvalsOf(member))(member)));
}
