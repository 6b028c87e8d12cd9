/** Commits on a run's branch that a person or an agent made, and not the engine. */

import type { RunRepository } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { shortCommit } from "../../base/words.js";
import { changesBetween } from "../../contracts/check/changes.js";
import { type Branch, requireBranch } from "../../sources/git/branches.js";
import { git } from "../../sources/git/command.js";
import { agentsIn, checkWorkBoundary, describeObjection } from "../approval/boundary-check.js";
import type { RunContext } from "../execution/run-context.js";
import { locationOf } from "../worktrees/run-branch.js";
import { invalidateAfterMerge } from "./staleness.js";

/** Accepts them if they stay inside the plan's boundaries, and returns the current branch. */
export async function acceptOutsideCommits(runContext: RunContext, entry: RunRepository): Promise<Branch> {
  const { approvedPlan } = runContext;
  const { repository, origin: checkout } = locationOf(runContext, entry);
  const branch = await requireBranch(checkout, entry.branch);
  if (branch.tip === entry.tip) return branch;
  // What a merge of the base brought in is nobody's work in this run.
  const from = await git(checkout, ["merge-base", `refs/heads/${entry.base}`, branch.tip]).line();
  const units = approvedPlan.units.map(({ id }) => id);
  const range = { repository, checkout, from, to: branch.tip };
  const { violations } = await checkWorkBoundary(approvedPlan, range, agentsIn(approvedPlan, units, repository));
  if (violations.length > 0) {
    const headline = `\`${entry.branch}\` has commits outside the plan's boundaries`;
    throw new ContextsError("unverified", [headline, ...violations.map(describeObjection)].join("\n"), {
      hint: `make that change on \`${entry.base}\`, or drop it with \`git branch -f ${entry.branch} ${shortCommit(entry.tip)}\``,
    });
  }
  const changes = await changesBetween(checkout, entry.tip, branch.tip);
  entry.tip = branch.tip;
  invalidateAfterMerge(runContext, { repository: entry.id, changed: changes.map(({ path }) => path) });
  return branch;
}
