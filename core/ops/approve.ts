import type { RunView } from "../../schema/generated/output/run.js";
import type { Need } from "../../schema/generated/run.js";
import { ContextsError } from "../base/error.js";
import type { Session } from "../base/session.js";
import { quoteAll } from "../base/words.js";
import { addNote, decide, deny, refuseClosed, sign, signerOf, standingTerms } from "../run/approval.js";
import { isQuestion, openNeeds } from "../run/engine/needs.js";
import { findHome } from "../run/home.js";
import { readDraft, writeDraft } from "../run/plan-file.js";
import { withProposed } from "../run/planning/amend.js";
import { type Run, saveRun, whileChanging } from "../run/records.js";
import { openSite } from "../run/site.js";
import { deriveTerms, hashOfTerms, readTerms } from "../run/terms.js";
import { viewRun } from "../run/view.js";

export interface ApproveOptions extends Session {
  readonly id: string;
  /** Which of the run's questions. Default: the plan, if it waits; else all of them. */
  readonly needs?: readonly string[];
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

/** Signs or denies a plan exactly as it stands, or answers the questions of its run. */
export async function approve(options: ApproveOptions): Promise<ApproveResult> {
  const { id, needs = [], dryRun } = options;
  const home = findHome(options);
  const by = await signerOf(home, options.by);
  return whileChanging(home, id, async (run) => {
    // The inbox's runs have no plan to sign, only questions.
    if (!run.record.item || questionsOf(run, needs).length === 0) refuseClosed(run);
    const draft = readDraft(run);
    const standing = run.record.item ? readTerms(run) : standingTerms(run, draft);
    const decided = standing || needs.length > 0 ? questionsOf(run, needs) : [];
    const isAnswer = decided.length > 0;
    let terms = isAnswer ? standing : await deriveTerms(await openSite(home, options), draft, options);
    if (!terms || (options.hash !== undefined && !hashOfTerms(terms).startsWith(options.hash))) {
      throw new ContextsError("unapproved", `the plan of \`${id}\`, or what it may run, has changed`, {
        hint: `read it again with \`contexts runs show ${id}\`, then run \`contexts approve ${id}\``,
      });
    }
    if (options.deny) {
      if (!isAnswer) deny(run, draft, by);
    } else if (!isAnswer) sign(run, terms, by, dryRun);
    else if (decided.some(({ proposed }) => proposed)) {
      const site = await openSite(home, options);
      const amended = withProposed(run.record, draft, decided, site.units);
      terms = await deriveTerms(site, amended, options);
      sign(run, terms, by, dryRun);
      if (!dryRun) writeDraft(run, amended);
    }
    const answer = options.deny ? "denied" : "approved";
    for (const need of decided) decide(run, need, { answer, by, text: options.note });
    if (!isAnswer && options.note !== undefined) addNote(run, by, options.note);
    if (!dryRun) saveRun(run);
    return { ...viewRun(run, terms), decided };
  });
}
