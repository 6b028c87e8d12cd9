import path from "node:path";
import type { CheckResult } from "../../schema/generated/output/check.js";
import { ContextsError } from "../base/error.js";
import type { Session } from "../base/session.js";
import { findAgentAtBase, readBaseState } from "../contracts/check/base-state.js";
import { branchBaseline, ownBaseError, stagedBaseline } from "../contracts/check/baseline.js";
import { listChanges } from "../contracts/check/changes.js";
import { checkChanges } from "../contracts/check/check-changes.js";
import { findProject } from "../install/disk/project.js";
import { requireCheckout } from "../sources/git/history.js";

export interface CheckOptions extends Session {
  /** One name, or several with commas between them. A change is allowed if one of them may make it. */
  readonly agent: string;
  /** The work is compared with the commit at which it left this ref. Default: the default branch. */
  readonly base?: string;
  /** Check only what is staged, by the contract at `HEAD`. */
  readonly staged?: boolean;
  /** The index that git names to a commit hook in `GIT_INDEX_FILE`. */
  readonly index?: string;
}

/** Finds the changes that an agent's contract does not allow. The contract is the one from before those changes. */
export async function check(options: CheckOptions): Promise<CheckResult> {
  const { base, staged = false } = options;
  if (staged && base !== undefined) {
    throw new ContextsError("usage", "`--staged` compares with `HEAD`, so it takes no `--base`", {
      hint: "drop one of them",
    });
  }
  const project = findProject(options);
  const checkout = requireCheckout(project.checkout, "`check`");
  const baseline = await (staged ? stagedBaseline(checkout) : branchBaseline(checkout, base));
  // Git runs hooks at the top, and may name the index from there.
  const index = options.index ? path.resolve(checkout.top, options.index) : undefined;
  const listing = listChanges(checkout, baseline, index);
  const reading = readBaseState(project, checkout, baseline, options);
  // The listing must have cleared up after itself before an error ends the process.
  await Promise.allSettled([listing, reading]);
  const baseState = await reading;
  const agent = findAgentAtBase(baseState, baseline.ref, options.agent);
  const checked = await checkChanges(baseState, agent, await listing, !staged);

  const { ref, commit, head, mayBeItself } = baseline;
  if (mayBeItself && commit === head && checked.changed.length === 0) throw ownBaseError(ref);
  const scope = staged ? "staged" : commit === head ? "uncommitted" : "branch";
  return { agent: agent.id, base: { ref, commit }, scope, passed: checked.violations.length === 0, ...checked };
}
