import type { ChangesResult } from "../../schema/generated/output/changes.js";
import { ContextsError } from "../base/error.js";
import { planSetup } from "../contracts/setup/plan-setup.js";
import { findProject, type Project } from "../install/disk/project.js";
import { execute } from "../install/pipeline/execute.js";
import type { ChangeOptions, InstallPlan } from "../install/pipeline/plan.js";
import { planReset, type ResetOptions } from "../install/pipeline/reset.js";

/** Hooks that outlived the lock would deny every write. */
async function withSetupUndone(project: Project, options: ChangeOptions, plan: InstallPlan): Promise<InstallPlan> {
  const undo = await planSetup(project, { ...options, remove: true }).catch((error: unknown) => {
    // No agent runs a hook from settings that do not parse.
    if (error instanceof ContextsError && error.code === "invalid-settings") return undefined;
    throw error;
  });
  if (!undo?.result.changes.length) return plan;
  const { changes, backups, findings } = plan.result;
  return {
    result: {
      ...plan.result,
      changes: [...undo.result.changes, ...changes],
      backups: [...undo.result.backups, ...backups],
      findings: [...undo.result.findings, ...findings],
    },
    isEmpty: false,
    async carryOut() {
      await undo.carryOut();
      await plan.carryOut();
    },
  };
}

/** Removes our outputs, brings back what they replaced, and leaves the project's own text as it is today. */
export async function reset(options: ResetOptions = {}): Promise<ChangesResult> {
  const project = findProject(options);
  return execute(project, options, async () => withSetupUndone(project, options, await planReset(project, options)));
}
