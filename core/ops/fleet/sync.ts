import type { ChangesResult } from "../../../schema/generated/output/changes.js";
import { withPool } from "../../base/session.js";
import { type FleetResult, runInRepos, toFleetResult, whereInstalled } from "../../install/fleet/run-in-repos.js";
import { findWorkspace } from "../../install/fleet/workspace.js";
import type { ChangeOptions } from "../../install/pipeline/plan.js";
import { sync } from "../sync.js";

export async function syncAll(given: Omit<ChangeOptions, "confirm"> = {}): Promise<FleetResult<ChangesResult>> {
  const options = withPool(given);
  const { members } = await findWorkspace(options);
  const step = whereInstalled("change", async ({ folder }) => ({
    ok: true,
    result: await sync({ ...options, cwd: folder }),
  }));
  return toFleetResult(await runInRepos(members, options, step));
}
