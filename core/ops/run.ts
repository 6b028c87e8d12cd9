import type { RunView } from "../../schema/generated/output/run.js";
import { ContextsError } from "../base/error.js";
import { own } from "../base/records.js";
import { addNote, refuseClosed, sign, signerOf, standingTerms } from "../run/approval.js";
import { runEngine } from "../run/engine/engine.js";
import { findHome } from "../run/home.js";
import { hashOfDraft, readDraft } from "../run/plan-file.js";
import { noteAdditions } from "../run/planning/additions.js";
import { type Run, saveRun, whileChanging } from "../run/records.js";
import { openSite } from "../run/site.js";
import { deriveTerms, type Terms } from "../run/terms.js";
import { unseenSettings } from "../run/unseen.js";
import { viewRun } from "../run/view.js";
import { inShift } from "./flow/shift.js";
import type { WorkOptions } from "./flow/work-options.js";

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

async function approvedTerms(opened: Run, options: RunOptions): Promise<Terms> {
  const { home, record } = opened;
  const draft = readDraft(opened);
  if (record.status === "denied" && record.approval?.hash === hashOfDraft(draft)) {
    throw notApproved(opened, `was denied by ${record.approval.by}`);
  }
  async function kept(terms: Terms): Promise<Terms> {
    const message = await unseenSettings(opened, terms, options);
    if (message) options.onProgress?.({ kind: "step", message });
    return terms;
  }
  const standing = standingTerms(opened, draft);
  if (standing && (options.runner === undefined || own(standing.runners, options.runner))) return kept(standing);
  const site = await openSite(home, options);
  // A runner that the manifest has gained since is a command that nobody has approved.
  if (standing && !own(site.runners, options.runner ?? "")) return kept(standing);
  const terms = await deriveTerms(site, draft, options);
  if (!options.yes && !(await options.confirm?.(viewRun(opened, terms)))) {
    const isSamePlan = record.approval?.hash === hashOfDraft(draft);
    throw notApproved(opened, isSamePlan ? "was approved with other runners or scripts" : undefined);
  }
  sign(opened, terms, await signerOf(home, options.by), options.dryRun);
  return terms;
}

/** Runs an approved plan until all is done or only a person can go on. Run again, it resumes. */
export function run(options: RunOptions): Promise<RunView> {
  const home = findHome(options);
  return whileChanging(home, options.id, async (opened) => {
    refuseClosed(opened);
    if (options.answer !== undefined) addNote(opened, await signerOf(home, options.by), options.answer);
    const terms = await approvedTerms(opened, options);
    await inShift(opened, terms, options, async (shift) => {
      if (opened.record.status !== "done") shift.runner();
      if (options.dryRun) return;
      saveRun(opened);
      await runEngine(shift);
      await noteAdditions(opened, terms, options);
      saveRun(opened);
    });
    return viewRun(opened, terms);
  });
}
