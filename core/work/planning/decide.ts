/** Applies a person's yes or no to a plan, or to the questions of its run. */
import type { Need } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import type { Session } from "../../base/session.js";
import { quoteAll } from "../../base/words.js";
import { addNote, approvePlan, decideNeed, denyPlan, refuseClosed } from "../approval/decisions.js";
import { currentApprovedPlan, validApprovedPlan } from "../approval/validity.js";
import { isQuestion, openNeeds } from "../execution/needs.js";
import type { ApproveOptions } from "../execution/options.js";
import { type ApprovedPlan, deriveApprovedPlan, hashOfApprovedPlan } from "../plan/approved-plan.js";
import { type PlanDraft, readPlanDraft, writePlanDraft } from "../plan/plan-file.js";
import type { Run } from "../records/run-record.js";
import { hashOfView } from "../reports/run-view.js";
import { openRunWorkspace } from "../workspace/workspace.js";
import { additionsOf, recordAdditions } from "./additions.js";
import { withProposedWorkers } from "./amend.js";

type Options = ApproveOptions & { readonly by: string };

interface Outcome {
  readonly approved: ApprovedPlan;
  /** The questions that were answered. None if it was the plan. */
  readonly decided: readonly Need[];
}

function questionsOf({ record }: Run, named: readonly string[]): Need[] {
  const open = openNeeds(record).filter(isQuestion);
  const unknown = named.find((id) => !open.some((need) => need.id === id));
  if (unknown === undefined) return open.filter(({ id }) => named.length === 0 || named.includes(id));
  throw new ContextsError("usage", `\`${record.id}\` has no question \`${unknown}\``, {
    hint: open.length > 0 ? `it asks ${quoteAll(open.map(({ id }) => id))}` : `see \`contexts runs why ${record.id}\``,
  });
}

function planChanged({ record: { id } }: Run): ContextsError {
  return new ContextsError("unapproved", `the plan of \`${id}\`, or what it may run, has changed`, {
    hint: `read it again with \`contexts runs show ${id}\`, then run \`contexts approve ${id}\``,
  });
}

function checkHash(run: Run, hashes: readonly string[], { hash }: ApproveOptions): void {
  if (hash !== undefined && !hashes.some((one) => one.startsWith(hash))) throw planChanged(run);
}

async function decidePlan(run: Run, draft: PlanDraft, options: Options): Promise<Outcome> {
  const approved = await deriveApprovedPlan(await openRunWorkspace(run.storage, options), draft, options);
  const shown = hashOfView(run, approved);
  // `runs show` has the proposals as they were last noted, and `--dry-run` as they are now.
  await recordAdditions(run, approved, options);
  checkHash(run, [shown, hashOfView(run, approved)], options);
  if (options.note !== undefined) addNote(run, options.by, options.note);
  if (options.deny) denyPlan(run, draft, options.by);
  else approvePlan(run, approved, options.by, options.dryRun);
  return { approved, decided: [] };
}

/** The plan with these proposals in it. It may differ from the approved one only by what the questions show. */
async function amend(run: Run, approved: ApprovedPlan, needs: Need[], session: Session): Promise<ApprovedPlan> {
  const workspace = await openRunWorkspace(run.storage, session);
  const derive = (draft: PlanDraft): Promise<ApprovedPlan> => deriveApprovedPlan(workspace, draft, session);
  const amended = await derive(withProposedWorkers(run.record, approved, needs, workspace.units));
  const isShown = needs.every((need) => {
    const additions = additionsOf(approved, amended, need);
    return !additions || additions.hash === need.additions?.hash;
  });
  if (isShown && hashOfApprovedPlan(await derive(approved)) === hashOfApprovedPlan(approved)) return amended;
  const command = `contexts approve ${run.record.id} --plan`;
  throw new ContextsError("unapproved", "a yes would also approve changes to the contracts, settings or commands", {
    hint: `read them with \`${command} --dry-run\`, approve them with \`${command}\`, and then answer again`,
  });
}

async function decideNeeds(run: Run, valid: ApprovedPlan, needs: Need[], options: Options): Promise<Outcome> {
  const { by, deny, dryRun, note } = options;
  checkHash(run, [hashOfView(run, valid)], options);
  let approved = valid;
  if (!deny && needs.some(({ proposed }) => proposed)) {
    approved = await amend(run, valid, needs, options);
    approvePlan(run, approved, by, dryRun);
    if (!dryRun) writePlanDraft(run, approved);
  }
  const answer = deny ? "denied" : "approved";
  for (const need of needs) decideNeed(run, need, { answer: isQuestion(need) ? answer : "answered", by, text: note });
  return { approved, decided: needs };
}

/** The caller saves the record. */
export async function decide(run: Run, options: Options): Promise<Outcome> {
  const { needs = [], plan, note, deny } = options;
  if (run.kind === "request" && !plan) {
    const questions = questionsOf(run, needs);
    if (questions.length > 0) return decideNeeds(run, await currentApprovedPlan(run, options), questions, options);
  }
  refuseClosed(run);
  const draft = readPlanDraft(run);
  const valid = validApprovedPlan(run, draft);
  if (plan || (!valid && needs.length === 0)) return decidePlan(run, draft, options);
  const questions = questionsOf(run, needs);
  if (!valid) throw planChanged(run);
  // A note alone answers the needs that take no yes or no, and approves nothing.
  const decided = questions.length === 0 && note !== undefined && !deny ? openNeeds(run.record) : questions;
  return decided.length > 0 ? decideNeeds(run, valid, decided, options) : decidePlan(run, draft, options);
}
