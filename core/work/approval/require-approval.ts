import { ContextsError } from "../../base/error.js";
import { getOwn } from "../../base/records.js";
import type { WorkOptions } from "../execution/options.js";
import { type ApprovedPlan, deriveApprovedPlan } from "../plan/approved-plan.js";
import { hashOfPlanDraft, readPlanDraft } from "../plan/plan-file.js";
import type { Run } from "../records/run-record.js";
import { openRunWorkspace } from "../workspace/workspace.js";
import { warnOfChangedSettings } from "./checkout-warnings.js";
import { approvePlan, signerOf, validApprovedPlan } from "./decisions.js";

function notApproved({ record: { id, approval } }: Run, why = "has changed since it was approved"): ContextsError {
  return new ContextsError("unapproved", `the plan of \`${id}\` ${approval ? why : "waits for approval"}`, {
    hint: `read it with \`contexts runs show ${id}\`, then run \`contexts approve ${id}\``,
  });
}

/** The plan that `run` may execute. If it needs approval, `confirm` is asked for that. */
export async function requireApprovedPlan(
  run: Run,
  options: WorkOptions & { readonly by?: string },
  confirm: (plan: ApprovedPlan) => Promise<boolean | undefined>,
): Promise<ApprovedPlan> {
  const { storage, record } = run;
  const draft = readPlanDraft(run);
  const isSamePlan = record.approval?.hash === hashOfPlanDraft(draft);
  if (record.status === "denied" && isSamePlan) throw notApproved(run, `was denied by ${record.approval?.by}`);
  const valid = validApprovedPlan(run, draft);
  const { runner } = options;
  // A runner that the manifest has gained since is a command that nobody has approved.
  const isNewRunner = async ({ runners }: ApprovedPlan) =>
    runner !== undefined &&
    !getOwn(runners, runner) &&
    getOwn((await openRunWorkspace(storage, options)).runners, runner);
  if (valid && !(await isNewRunner(valid))) {
    const message = await warnOfChangedSettings(run, valid, options);
    if (message) options.onProgress?.({ kind: "step", message });
    return valid;
  }
  const approved = await deriveApprovedPlan(await openRunWorkspace(storage, options), draft, options);
  if (!(await confirm(approved))) {
    throw notApproved(run, isSamePlan ? "was approved with other runners or scripts" : undefined);
  }
  approvePlan(run, approved, await signerOf(storage, options.by), options.dryRun);
  return approved;
}
