/** Whether an approval still covers a run, now that its files may have been edited. */

import { ContextsError } from "../../base/error.js";
import { getOwn } from "../../base/records.js";
import type { Session } from "../../base/session.js";
import type { WorkOptions } from "../execution/options.js";
import { type ApprovedPlan, deriveApprovedPlan, readApprovedPlan } from "../plan/approved-plan.js";
import { hashOfPlanDraft, type PlanDraft, readPlanDraft } from "../plan/plan-file.js";
import { changedScripts } from "../plan/runner-scripts.js";
import { isRunLive, type Run } from "../records/run-record.js";
import { openRunWorkspace } from "../workspace/workspace.js";
import { warnOfChangedSettings } from "./checkout-warnings.js";
import { approvePlan, signerOf } from "./decisions.js";

/** The approved plan, if the plan, the spec and the runners' scripts are still what was approved. */
export function validApprovedPlan(run: Run, draft: PlanDraft): ApprovedPlan | undefined {
  const approved = run.record.approval?.hash === hashOfPlanDraft(draft) ? readApprovedPlan(run) : undefined;
  return approved && changedScripts(approved).length === 0 ? approved : undefined;
}

/** Whether a run that has work left needs approval again, because `terms.json` is lost or a runner's script changed. */
export function isApprovalOutdated(run: Run): boolean {
  const { status, approval } = run.record;
  const isSettled = status === "done" || status === "shipped" || (status === "running" && isRunLive(run));
  if (run.kind !== "run" || isSettled || !approval?.terms) return false;
  const approved = readApprovedPlan(run);
  return !approved || changedScripts(approved).length > 0;
}

/** The approved plan while it is valid, and otherwise what an approval would now cover. */
export async function currentApprovedPlan(run: Run, session: Session): Promise<ApprovedPlan> {
  const { id, status } = run.record;
  const isFixed = run.kind === "request" || status === "shipped" || (status === "running" && isRunLive(run));
  const stored = isFixed ? readApprovedPlan(run) : undefined;
  if (stored) return stored;
  // A request has no plan from which its contract could be derived again.
  if (run.kind === "request") {
    const hint = `restore it, or remove the run with \`contexts runs clean ${id} --force\``;
    throw new ContextsError("invalid-record", `\`terms.json\` in \`${run.folder}\` is missing or was changed`, {
      hint,
    });
  }
  const draft = readPlanDraft(run);
  const isApproved = run.record.approval?.hash === hashOfPlanDraft(draft) && !isApprovalOutdated(run);
  const valid = isApproved ? readApprovedPlan(run) : undefined;
  return valid ?? deriveApprovedPlan(await openRunWorkspace(run.storage, session), draft, session);
}

function notApproved({ record: { id, approval } }: Run, why: string): ContextsError {
  return new ContextsError("unapproved", `the plan of \`${id}\` ${approval ? why : "waits for approval"}`, {
    hint: `read it with \`contexts runs show ${id}\`, then run \`contexts approve ${id}\``,
  });
}

/** The plan that `run` may execute. If it needs approval and `yes` does not give it, `confirm` is asked. */
export async function requireApprovedPlan(
  run: Run,
  options: WorkOptions & { readonly by?: string; readonly yes?: boolean },
  confirm: (plan: ApprovedPlan) => Promise<boolean> | undefined,
): Promise<ApprovedPlan> {
  const { storage, record } = run;
  const draft = readPlanDraft(run);
  const isSamePlan = record.approval?.hash === hashOfPlanDraft(draft);
  if (record.status === "denied" && isSamePlan) throw notApproved(run, `was denied by ${record.approval?.by}`);
  const valid = validApprovedPlan(run, draft);
  const { runner = "" } = options;
  // A runner that the manifest has gained since is a command that nobody has approved.
  const isUnknown = runner !== "" && !getOwn(valid?.runners, runner);
  if (valid && !(isUnknown && getOwn((await openRunWorkspace(storage, options)).runners, runner))) {
    const message = await warnOfChangedSettings(run, valid, options);
    if (message) options.onProgress?.({ kind: "step", message });
    return valid;
  }
  const approved = await deriveApprovedPlan(await openRunWorkspace(storage, options), draft, options);
  const why = isSamePlan ? "was approved with other runners or scripts" : "has changed since it was approved";
  if (!options.yes && !(await confirm(approved))) throw notApproved(run, why);
  approvePlan(run, approved, await signerOf(storage, options.by), options.dryRun);
  return approved;
}
