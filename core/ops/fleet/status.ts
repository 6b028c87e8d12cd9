import type { StatusResult } from "../../../schema/generated/output/status.js";
import { withPool } from "../../base/session.js";
import {
  type FleetResult,
  type RepoStep,
  runInReposWithTag,
  toFleetResult,
  whereInstalled,
} from "../../install/fleet/run-in-repos.js";
import { findWorkspace } from "../../install/fleet/workspace.js";
import { isClean } from "../../install/pipeline/drift.js";
import type { StatusOptions } from "../../install/pipeline/status.js";
import { status } from "../status.js";

/** `status` in every repo. One whose sources lack the tag is still checked for drift. */
export async function statusAll(given: StatusOptions = {}): Promise<FleetResult<StatusResult>> {
  const options = withPool(given);
  const { members } = await findWorkspace(options);
  const check = (tag?: string): RepoStep<StatusResult> =>
    whereInstalled("gate", async ({ folder }) => {
      const result = await status({ ...options, tag, cwd: folder });
      return { ok: isClean(result), result };
    });
  const fleetOptions = { ...options, atOnce: options.remote ? undefined : 1 };
  return toFleetResult(await runInReposWithTag(members, fleetOptions, check(options.tag), check()));
}
