import type { RunView } from "../../schema/generated/output/run.js";
import { addNote, refuseClosed, signerOf } from "../work/approval/decisions.js";
import { requireApprovedPlan } from "../work/approval/validity.js";
import { runEngine } from "../work/engine/engine.js";
import type { WorkOptions } from "../work/execution/options.js";
import { withRunContext } from "../work/execution/with-run-context.js";
import { recordAdditions } from "../work/planning/additions.js";
import { saveRun, withRunLock } from "../work/records/run-record.js";
import { findRunStorage } from "../work/records/storage.js";
import { viewRun } from "../work/reports/run-view.js";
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

/** Runs an approved plan until all is done or only a person can go on. Run again, it resumes. */
export function run(options: RunOptions): Promise<RunView> {
  const storage = findRunStorage(options);
  return withRunLock(storage, options.id, async (opened) => {
    refuseClosed(opened);
    if (options.answer !== undefined) addNote(opened, await signerOf(storage, options.by), options.answer);
    const approved = await requireApprovedPlan(opened, options, (plan) => options.confirm?.(viewRun(opened, plan)));
    await withRunContext(opened, approved, { ...options, install }, async (context) => {
      if (opened.record.status !== "done") context.runner();
      if (options.dryRun) return;
      saveRun(opened);
      await runEngine(context);
      await recordAdditions(opened, approved, options);
      saveRun(opened);
    });
    return viewRun(opened, approved);
  });
}
