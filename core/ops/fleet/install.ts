import type { ChangesResult } from "../../../schema/generated/output/changes.js";
import { withPool } from "../../base/session.js";
import { type FleetResult, runInRepos, toFleetResult, whereInstalled } from "../../install/fleet/run-in-repos.js";
import { findWorkspace, isMissing } from "../../install/fleet/workspace.js";
import type { ChangeOptions } from "../../install/pipeline/plan.js";
import { install } from "../install.js";

/** Clones the listed repos that are missing, then installs in all. One of the clones may be another's source. */
export async function installAll(given: Omit<ChangeOptions, "confirm"> = {}): Promise<FleetResult<ChangesResult>> {
  const options = withPool(given);
  const { root, members } = await findWorkspace(options);
  const cloning = await runInRepos<never>(members.filter(isMissing), options, async (member) => {
    await (await import("../../install/fleet/clone.js")).clone(root, member, options);
    return { ok: true, cloned: true };
  });
  const clones = new Map(cloning.map((report) => [report.path, report]));
  const installIn = whereInstalled("change", async ({ folder }) => ({
    ok: true,
    result: await install({ ...options, cwd: folder }),
  }));
  const reports = await runInRepos(members, options, async (member) => {
    const clone = clones.get(member.path);
    return clone && (!clone.ok || options.dryRun) ? clone : installIn(member);
  });
  return toFleetResult(reports.map((report) => ({ ...clones.get(report.path), ...report })));
}
