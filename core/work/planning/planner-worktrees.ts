/** Where a planner reads: throwaway worktrees side by side, so that nothing it does lands in a checkout. */
import fs from "node:fs";
import path from "node:path";
import type { Session } from "../../base/session.js";
import { freeName } from "../../base/words.js";
import { type Checkout, gitFoldersOf } from "../../sources/git/checkout.js";
import { git } from "../../sources/git/command.js";
import { addWorktree, checkoutAt } from "../../sources/git/worktrees.js";
import type { RunContext } from "../execution/run-context.js";
import { findRepo, PROJECT_REPO_ID, projectAt, type RunWorkspace } from "../workspace/workspace.js";
import { agentRemovalPolicy, removeAttemptWorktrees } from "../worktrees/attempt-worktrees.js";
import { recordWorktreeReady, recordWorktreeStart } from "../worktrees/baseline.js";

export interface PlannerWorktrees {
  readonly cwd: string;
  /** From `cwd`, by repository. */
  readonly folders: ReadonlyMap<string, string>;
}

interface Copy {
  readonly id: string;
  readonly origin: Checkout;
  readonly worktree: Checkout;
  readonly branch?: string;
}

/** A listed repository that is not cloned is left out: it is an error only if the plan comes to need it. */
function copiesOf({ storage, repositories }: RunWorkspace, folder: string): Copy[] {
  const copies = new Map<string, Copy>();
  const names = new Set<string>();
  for (const repository of repositories) {
    const origin = (repositories.length === 1 ? projectAt : findRepo)(storage, repository)?.checkout;
    if (!origin || copies.has(gitFoldersOf(origin).common)) continue;
    const name = freeName(path.basename(origin.top), (other) => names.has(other));
    names.add(name);
    const worktree = checkoutAt(origin, path.join(folder, name));
    copies.set(gitFoldersOf(origin).common, { id: repository.id, origin, worktree, branch: repository.mainBranch });
  }
  return [...copies.values()];
}

export async function withPlannerWorktrees<T>(
  runWorkspace: RunWorkspace,
  { installContext, onProgress }: Pick<RunContext, "installContext"> & Pick<Session, "onProgress">,
  work: (plannerWorktrees: PlannerWorktrees) => Promise<T>,
): Promise<T> {
  fs.mkdirSync(runWorkspace.storage.worktreesFolder, { recursive: true });
  const folder = fs.mkdtempSync(path.join(runWorkspace.storage.worktreesFolder, "planner."));
  const made: Copy[] = [];
  try {
    for (const copy of copiesOf(runWorkspace, folder)) {
      const { origin, worktree, branch = "HEAD" } = copy;
      const [commit] = await git(origin, ["rev-parse", "--verify", "--end-of-options", branch]).lines();
      if (commit === undefined) continue;
      made.push(copy);
      recordWorktreeStart(await addWorktree(origin, worktree.top, commit), commit);
      await installContext(origin.folder, worktree.folder);
      recordWorktreeReady(worktree);
    }
    const itself = runWorkspace.repositories.length === 1 ? made.find(({ id }) => id === PROJECT_REPO_ID) : undefined;
    const cwd = itself?.worktree.folder ?? folder;
    return await work({
      cwd,
      folders: new Map(made.map(({ id, worktree }) => [id, path.relative(cwd, worktree.folder)])),
    });
  } finally {
    const notes = await removeAttemptWorktrees(
      { folder, repoWorktrees: made },
      { ...agentRemovalPolicy(folder), keepAs: "planner" },
    );
    for (const message of notes) onProgress?.({ kind: "step", message });
  }
}
