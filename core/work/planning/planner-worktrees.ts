/** A planner reads temporary worktrees, so that nothing it does can change the user's checkout. */
import fs from "node:fs";
import path from "node:path";
import type { Session } from "../../base/session.js";
import { nameAllocator } from "../../base/words.js";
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

interface PlannerWorktree {
  readonly id: string;
  readonly origin: Checkout;
  readonly worktree: Checkout;
  readonly branch?: string;
}

/** A listed repository that is not cloned is left out: it is an error only if the plan comes to need it. */
function worktreesIn({ storage, repositories }: RunWorkspace, folder: string): PlannerWorktree[] {
  const worktrees = new Map<string, PlannerWorktree>();
  const freeFolderName = nameAllocator();
  for (const repository of repositories) {
    const origin = (repositories.length === 1 ? projectAt : findRepo)(storage, repository)?.checkout;
    if (!origin || worktrees.has(gitFoldersOf(origin).common)) continue;
    const worktree = checkoutAt(origin, path.join(folder, freeFolderName(path.basename(origin.top))));
    worktrees.set(gitFoldersOf(origin).common, { id: repository.id, origin, worktree, branch: repository.mainBranch });
  }
  return [...worktrees.values()];
}

export async function withPlannerWorktrees<T>(
  workspace: RunWorkspace,
  { installContext, onProgress }: Pick<RunContext, "installContext"> & Pick<Session, "onProgress">,
  work: (worktrees: PlannerWorktrees) => Promise<T>,
): Promise<T> {
  fs.mkdirSync(workspace.storage.worktreesFolder, { recursive: true });
  const folder = fs.mkdtempSync(path.join(workspace.storage.worktreesFolder, "planner."));
  const made: PlannerWorktree[] = [];
  try {
    for (const repo of worktreesIn(workspace, folder)) {
      const { origin, worktree, branch = "HEAD" } = repo;
      const [commit] = await git(origin, ["rev-parse", "--verify", "--end-of-options", branch]).lines();
      if (commit === undefined) continue;
      made.push(repo);
      recordWorktreeStart(await addWorktree(origin, worktree.top, commit), commit);
      await installContext(origin.folder, worktree.folder);
      recordWorktreeReady(worktree);
    }
    const itself = workspace.repositories.length === 1 ? made.find(({ id }) => id === PROJECT_REPO_ID) : undefined;
    const cwd = itself?.worktree.folder ?? folder;
    const folders = new Map(made.map(({ id, worktree }) => [id, path.relative(cwd, worktree.folder)]));
    return await work({ cwd, folders });
  } finally {
    const policy = { ...agentRemovalPolicy(folder), keepAs: "planner" };
    const notes = await removeAttemptWorktrees({ folder, repos: made }, policy);
    for (const message of notes) onProgress?.({ kind: "step", message });
  }
}
