import type { RunView } from "../../schema/generated/output/run.js";
import type { Need } from "../../schema/generated/run.js";
import { ContextsError } from "../base/error.js";
import type { Session } from "../base/session.js";
import { quoteAll } from "../base/words.js";
import {
  addNote,
  approvePlan,
  decideNeed,
  denyPlan,
  refuseClosed,
  signerOf,
  validApprovedPlan,
} from "../work/approval/decisions.js";
import { isQuestion, openNeeds } from "../work/execution/needs.js";
import {
  type ApprovedPlan,
  deriveApprovedPlan,
  hashOfApprovedPlan,
  requireRequestContract,
} from "../work/plan/approved-plan.js";
import { type PlanDraft, readPlanDraft, writePlanDraft } from "../work/plan/plan-file.js";
import { additionsOf, recordAdditions } from "../work/planning/additions.js";
import { withProposedWorkers } from "../work/planning/amend.js";
import { type Run, saveRun, withRunLock } from "../work/records/run-record.js";
import { findRunStorage } from "../work/records/storage.js";
import { hashOfView, viewRun } from "../work/reports/run-view.js";
import { openRunWorkspace } from "../work/workspace/workspace.js";

export interface ApproveOptions extends Session {
  readonly id: string;
  /** Which of the run's questions. Default: the plan, if it waits; else all of them. */
  readonly needs?: readonly string[];
  /** Decide on the plan, as the project's files now make it, even while the run has questions. */
  readonly plan?: boolean;
  readonly deny?: boolean;
  /** Default: git's `user.name`. */
  readonly by?: string;
  /** For the workers to read. */
  readonly note?: string;
  /** Refuse unless the run's `hash` starts so: plan, contracts and commands are then those that were read. */
  readonly hash?: string;
  readonly dryRun?: boolean;
}

export interface ApproveResult extends RunView {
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

async function decidePlan(run: Run, draft: PlanDraft, by: string, options: ApproveOptions): Promise<ApprovedPlan> {
  const approvedPlan = await deriveApprovedPlan(await openRunWorkspace(run.storage, options), draft, options);
  const shown = hashOfView(run, approvedPlan);
  // `runs show` has the proposals as they were last noted, and `--dry-run` as they are now.
  await recordAdditions(run, approvedPlan, options);
  checkHash(run, [shown, hashOfView(run, approvedPlan)], options);
  if (options.note !== undefined) addNote(run, by, options.note);
  if (options.deny) denyPlan(run, draft, by);
  else approvePlan(run, approvedPlan, by, options.dryRun);
  return approvedPlan;
}

/** The terms with these proposals in them. They may differ from the approved ones only by what the questions show. */
async function amendApprovedPlan(
  run: Run,
  approvedPlan: ApprovedPlan,
  needs: readonly Need[],
  session: Session,
): Promise<ApprovedPlan> {
  const runWorkspace = await openRunWorkspace(run.storage, session);
  const amended = await deriveApprovedPlan(
    runWorkspace,
    withProposedWorkers(run.record, approvedPlan, needs, runWorkspace.units),
    session,
  );
  const isShown = (need: Need): boolean => {
    const additions = additionsOf(approvedPlan, amended, need);
    return !additions || additions.hash === need.additions?.hash;
  };
  if (
    needs.every(isShown) &&
    hashOfApprovedPlan(await deriveApprovedPlan(runWorkspace, approvedPlan, session)) ===
      hashOfApprovedPlan(approvedPlan)
  ) {
    return amended;
  }
  const command = `contexts approve ${run.record.id} --plan`;
  throw new ContextsError("unapproved", "a yes would also approve changes to the contracts, settings or commands", {
    hint: `read them with \`${command} --dry-run\`, approve them with \`${command}\`, and then answer again`,
  });
}

async function decideNeeds(
  run: Run,
  standing: ApprovedPlan,
  needs: readonly Need[],
  by: string,
  options: ApproveOptions,
): Promise<ApprovedPlan> {
  let approvedPlan = standing;
  if (!options.deny && needs.some(({ proposed }) => proposed)) {
    approvedPlan = await amendApprovedPlan(run, standing, needs, options);
    approvePlan(run, approvedPlan, by, options.dryRun);
    if (!options.dryRun) writePlanDraft(run, approvedPlan);
  }
  const answer = options.deny ? "denied" : "approved";
  for (const need of needs) {
    decideNeed(run, need, { answer: isQuestion(need) ? answer : "answered", by, text: options.note });
  }
  return approvedPlan;
}

/** Signs or denies a plan exactly as it stands, or answers the questions of its run. */
export async function approve(options: ApproveOptions): Promise<ApproveResult> {
  const { id, needs = [], note } = options;
  if (options.plan && needs.length > 0) {
    throw new ContextsError("usage", "`--plan` answers no question", { hint: "approve the plan first, then answer" });
  }
  const storage = findRunStorage(options);
  const by = await signerOf(storage, options.by);
  return withRunLock(storage, id, async (run) => {
    function finish(approvedPlan: ApprovedPlan, decided: readonly Need[]): ApproveResult {
      if (!options.dryRun) saveRun(run);
      return { ...viewRun(run, approvedPlan), decided };
    }
    if (run.kind === "request" && !options.plan && questionsOf(run, needs).length > 0) {
      const [contract, questions] = [requireRequestContract(run), questionsOf(run, needs)];
      checkHash(run, [hashOfView(run, contract)], options);
      return finish(await decideNeeds(run, contract, questions, by, options), questions);
    }
    refuseClosed(run);
    const draft = readPlanDraft(run);
    const standing = validApprovedPlan(run, draft);
    if (options.plan || (!standing && needs.length === 0)) return finish(await decidePlan(run, draft, by, options), []);
    const questions = questionsOf(run, needs);
    if (!standing) throw planChanged(run);
    // A note alone answers the needs that take no yes or no, and approves nothing.
    const decided = questions.length === 0 && note !== undefined && !options.deny ? openNeeds(run.record) : questions;
    if (decided.length === 0) return finish(await decidePlan(run, draft, by, options), []);
    checkHash(run, [hashOfView(run, standing)], options);
    return finish(await decideNeeds(run, standing, decided, by, options), decided);
  });
}
