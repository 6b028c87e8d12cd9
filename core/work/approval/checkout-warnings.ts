/** What a person has changed, and may expect a run to use, but it does not. */
import path from "node:path";
import type { RunRepository } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { sameData } from "../../base/records.js";
import type { Session } from "../../base/session.js";
import { quoteAll } from "../../base/words.js";
import { MANIFEST_NAMES } from "../../formats/manifest/manifest.js";
import { WORKSPACE_FILE } from "../../install/disk/project.js";
import { currentBranch } from "../../sources/git/branches.js";
import { pathsChangedSince } from "../../sources/git/history.js";
import { isQuestion, openNeeds } from "../execution/needs.js";
import type { ApprovedPlan } from "../plan/approved-plan.js";
import { pinRunners } from "../plan/runner-scripts.js";
import type { Run } from "../records/run-record.js";
import { openRunWorkspace, projectAt, type RunWorkspace, type WorkspaceRepo } from "../workspace/workspace.js";

/** Approval reads these from the checkout, so the run has them whether or not they are committed. */
function approvedFiles({ storage, record }: Run, { scripts }: ApprovedPlan): string[] {
  const files = [...MANIFEST_NAMES, WORKSPACE_FILE, ...Object.keys(scripts), record.origin ?? []].flat();
  return files.map((file) => path.resolve(storage.project.root, file));
}

/** A warning, if the checkout holds work that the run's branch will start without. */
export async function warnOfExcludedWork(
  run: Run,
  approvedPlan: ApprovedPlan,
  repository: WorkspaceRepo,
  { base, start }: RunRepository,
): Promise<string | undefined> {
  const { root, checkout } = projectAt(run.storage, repository);
  const [current, changed] = await Promise.all([currentBranch(checkout), pathsChangedSince(checkout, start)]);
  const sealed = approvedFiles(run, approvedPlan);
  const edits = changed.filter((file) => !sealed.includes(path.resolve(root, file)));
  if (edits.length === 0) return undefined;
  const lead = `warning: workers start from \`${base}\`${approvedPlan.repositories.length > 1 ? ` in \`${repository.id}\`` : ""}`;
  return current === base
    ? `${lead}, without your uncommitted ${quoteAll(edits)}`
    : `${lead}, and not from what you have checked out`;
}

function differences(runWorkspace: RunWorkspace, approvedPlan: ApprovedPlan): string[] {
  const keysOf = <T extends object>(sealed: T, current: T | undefined, keys: readonly string[]): string[] =>
    keys.filter((key) => !sameData(sealed[key as keyof T], current?.[key as keyof T]));
  const same = <T extends { id: string }>(all: readonly T[], { id }: T): T | undefined =>
    all.find((one) => one.id === id);
  return [
    ...keysOf(
      approvedPlan.settings,
      runWorkspace.settings,
      Object.keys({ ...approvedPlan.settings, ...runWorkspace.settings }),
    ),
    ...keysOf(approvedPlan.runners, pinRunners(runWorkspace).runners, Object.keys(approvedPlan.runners)).map(
      (name) => `runners.${name}`,
    ),
    ...approvedPlan.repositories.flatMap((one: WorkspaceRepo) =>
      keysOf(one, same(runWorkspace.repositories, one), ["mainBranch", "setup"]),
    ),
    ...approvedPlan.units.flatMap((one) =>
      keysOf(one.agent, same(runWorkspace.units, one)?.agent, ["allow", "checks"]),
    ),
  ];
}

/** A warning, if settings were edited after approval: usually to cure the very failure that is about to recur. */
export async function warnOfChangedSettings(
  run: Run,
  approvedPlan: ApprovedPlan,
  session: Session,
): Promise<string | undefined> {
  let changed: Set<string>;
  try {
    changed = new Set(differences(await openRunWorkspace(run.storage, session), approvedPlan));
  } catch (error) {
    // An approved run needs nothing of the project's files, so it goes on while they are broken.
    if (error instanceof ContextsError) return undefined;
    throw error;
  }
  if (changed.size === 0) return undefined;
  const flag = openNeeds(run.record).some(isQuestion) ? " --plan" : "";
  return `warning: the run keeps ${quoteAll(changed)} as approved; take up your change with \`contexts approve ${run.record.id}${flag}\``;
}
