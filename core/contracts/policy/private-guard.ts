/** Private outputs are guarded like the team's, but only in this checkout: no contract names them. */
import { hasRegion } from "../../install/disk/output.js";
import type { Project } from "../../install/disk/project.js";
import { outputsOf } from "../../install/disk/wanted-outputs.js";
import { readPrivately } from "../../install/pipeline/scopes.js";
import type { Guard } from "./guard-matching.js";
import { itemFiles } from "./guards.js";
import type { WritePolicy } from "./write-policy.js";

export async function withPrivateGuard(project: Project, policy: WritePolicy): Promise<WritePolicy> {
  const { value: lock } = await readPrivately(project, (state) => state.lock);
  if (!lock) return policy;
  const outputs = outputsOf(lock, "links");
  const whole = outputs.flatMap((output) => (hasRegion(output) ? [] : output.path));
  const guard: Guard = { kind: "private", patterns: [], files: [...whole, ...itemFiles(lock)] };
  return {
    ...policy,
    guards: [guard, ...policy.guards],
    sharedFiles: [...policy.sharedFiles, ...outputs.filter(hasRegion).map(({ path }) => path)],
  };
}
