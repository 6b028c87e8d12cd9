import type { ChangesResult } from "../../schema/generated/output/changes.js";
import { planResetWithSetup } from "../contracts/setup/plan-setup.js";
import { findProject } from "../install/disk/project.js";
import { execute } from "../install/pipeline/execute.js";
import type { ResetOptions } from "../install/pipeline/reset.js";

/** Removes our outputs, brings back what they replaced, and leaves the project's own text as it is today. */
export async function reset(options: ResetOptions = {}): Promise<ChangesResult> {
  const project = findProject(options);
  return execute(project, options, () => planResetWithSetup(project, options));
}
