import type { RunRepository } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { freeName } from "../../base/words.js";
import { currentBranch, findBranch } from "../../sources/git/branches.js";
import { type Checkout, gitFoldersOf } from "../../sources/git/checkout.js";
import { git } from "../../sources/git/command.js";
import { requireIdentity } from "../../sources/git/commit.js";
import type { RunContext } from "../execution/run-context.js";
import type { ApprovedRepo } from "../plan/approved-plan.js";
import type { Run } from "../records/run-record.js";
import { projectAt } from "../workspace/workspace.js";

/** Chooses the base and the name of the run's branch in a repository. It does not make the branch. */
export async function chooseRunBranch(run: Run, repository: ApprovedRepo): Promise<RunRepository> {
  const { checkout } = projectAt(run.storage, repository);
  const [current, refs] = await Promise.all([
    currentBranch(checkout),
    git(checkout, ["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/contexts"]).lines(),
    requireIdentity(gitFoldersOf(checkout).own),
  ]);
  const base = repository.mainBranch ?? current;
  if (base === undefined) {
    throw new ContextsError("usage", `\`${checkout.top}\` is on no branch, so the work would have no base`, {
      hint: "check out the branch that it is for",
    });
  }
  const tip = (await findBranch(checkout, base))?.tip;
  if (tip === undefined) {
    throw new ContextsError("usage", `\`${checkout.top}\` has no branch \`${base}\` with a commit`, {
      hint:
        base === current
          ? "make the first commit"
          : `check it out once with \`git switch ${base}\`, or correct \`mainBranch\` and run \`contexts approve ${run.record.id}\``,
    });
  }
  // A branch `a` and a branch `a/b` cannot both exist.
  const wanted = `contexts${refs.includes("contexts") ? "-" : "/"}${run.record.id}`;
  const branch = freeName(wanted, (name) => refs.some((ref) => `${ref}/`.startsWith(`${name}/`)));
  return { id: repository.id, base, start: tip, branch, tip };
}

/** The approved repository that an entry of the record is for, and the user's checkout of it. */
export function locationOf(context: RunContext, entry: RunRepository): { repository: ApprovedRepo; origin: Checkout } {
  const repository = context.approvedPlan.repositories.find(({ id }) => id === entry.id) as ApprovedRepo;
  return { repository, origin: projectAt(context.run.storage, repository).checkout };
}
