import type { ChangesResult } from "../../schema/generated/output/changes.js";
import { builtInSource } from "../contracts/setup/source.js";
import { findProject } from "../install/disk/project.js";
import { readProjectState } from "../install/disk/project-state.js";
import { execute } from "../install/pipeline/execute.js";
import { planInstall, resultIfInstalled } from "../install/pipeline/install.js";
import type { ChangeOptions } from "../install/pipeline/plan.js";
import { checkLockPolicy } from "../install/trust/before-install.js";

/** Makes the disk match the lock. It never writes the lock, and fetches only what the project and the store both lack. */
export async function install(options: ChangeOptions = {}): Promise<ChangesResult> {
  const project = findProject(options);
  const first = readProjectState(project);
  await checkLockPolicy(first, options);
  const result = await resultIfInstalled(first, options);
  if (result) return result;
  return execute(project, options, async () => {
    const projectState = readProjectState(project, first);
    if (projectState.lock !== first.lock) await checkLockPolicy(projectState, options);
    return planInstall({ ...projectState, builtInContents: builtInSource(options).contents }, options);
  });
}
