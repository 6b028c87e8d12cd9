import type { RunView } from "../../schema/generated/output/run.js";
import { ContextsError } from "../base/error.js";
import { getOwn } from "../base/records.js";
import { warnOfChangedSettings } from "../work/approval/checkout-warnings.js";
import { addNote, approvePlan, refuseClosed, signerOf, validApprovedPlan } from "../work/approval/decisions.js";
import { runEngine } from "../work/engine/engine.js";
import type { WorkOptions } from "../work/execution/options.js";
import { withRunContext } from "../work/execution/with-run-context.js";
import { type ApprovedPlan, deriveApprovedPlan } from "../work/plan/approved-plan.js";
import { hashOfPlanDraft, readPlanDraft } from "../work/plan/plan-file.js";
import { recordAdditions } from "../work/planning/additions.js";
import { type Run, saveRun, withRunLock } from "../work/records/run-record.js";
import { findRunStorage } from "../work/records/storage.js";
import { viewRun } from "../work/reports/run-view.js";
import { openRunWorkspace } from "../work/workspace/workspace.js";
import { install } from "./install.js";

export interface RunOptions extends WorkOptions {
  readonly id: string;
  /** Approve the plan if it waits for that. It answers no question of the run. */
  readonly yes?: boolean;
  /** Asked in the place of `yes`. */
  readonly confirm?: (plan: RunView) => Promise<boolean>;
  /** What to tell the workers that are tried again. */
  readonly answer?: string;
  readonly by?: string;
}

function notApproved({ record: { id, approval } }: Run, why = "has changed since it was approved"): ContextsError {
  return new ContextsError("unapproved", `the plan of \`${id}\` ${approval ? why : "waits for approval"}`, {
    hint: `read it with \`contexts runs show ${id}\`, then run \`contexts approve ${id}\``,
  });
}

async function requireApprovedPlan(opened: Run, options: RunOptions): Promise<ApprovedPlan> {
  const { storage, record } = opened;
  const draft = readPlanDraft(opened);
  if (record.status === "denied" && record.approval?.hash === hashOfPlanDraft(draft)) {
    throw notApproved(opened, `was denied by ${record.approval.by}`);
  }
  async function kept(approvedPlan: ApprovedPlan): Promise<ApprovedPlan> {
    const message = await warnOfChangedSettings(opened, approvedPlan, options);
    if (message) options.onProgress?.({ kind: "step", message });
    return approvedPlan;
  }
  const standing = validApprovedPlan(opened, draft);
  if (standing && (options.runner === undefined || getOwn(standing.runners, options.runner))) return kept(standing);
  const runWorkspace = await openRunWorkspace(storage, options);
  // A runner that the manifest has gained since is a command that nobody has approved.
  if (standing && !getOwn(runWorkspace.runners, options.runner ?? "")) return kept(standing);
  const approvedPlan = await deriveApprovedPlan(runWorkspace, draft, options);
  if (!options.yes && !(await options.confirm?.(viewRun(opened, approvedPlan)))) {
    const isSamePlan = record.approval?.hash === hashOfPlanDraft(draft);
    throw notApproved(opened, isSamePlan ? "was approved with other runners or scripts" : undefined);
  }
  approvePlan(opened, approvedPlan, await signerOf(storage, options.by), options.dryRun);
  return approvedPlan;
}

/** Runs an approved plan until all is done or only a person can go on. Run again, it resumes. */
export function run(options: RunOptions): Promise<RunView> {
  const storage = findRunStorage(options);
  return withRunLock(storage, options.id, async (opened) => {
    refuseClosed(opened);
    if (options.answer !== undefined) addNote(opened, await signerOf(storage, options.by), options.answer);
    const approvedPlan = await requireApprovedPlan(opened, options);
    await withRunContext(opened, approvedPlan, { ...options, install }, async (runContext) => {
      if (opened.record.status !== "done") runContext.runner();
      if (options.dryRun) return;
      saveRun(opened);
      await runEngine(runContext);
      await recordAdditions(opened, approvedPlan, options);
      saveRun(opened);
    });
    return viewRun(opened, approvedPlan);
  });
}
