/** A desk is a folder of fresh worktrees for one attempt: one for each repository of its units, and those they need. */
import fs from "node:fs";
import path from "node:path";
import type { Attempt } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { ifPossible } from "../../base/files.js";
import { quoteAll } from "../../base/words.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { git } from "../../sources/git/command.js";
import { addWorktree, checkoutAt, findWorktree } from "../../sources/git/worktrees.js";
import { runApprovedCommand } from "../execution/run-command.js";
import type { RunContext } from "../execution/run-context.js";
import {
  type ApprovedPlan,
  type ApprovedRepo,
  repositoriesOf,
  repositoriesWithDependencies,
} from "../plan/approved-plan.js";
import type { Run } from "../records/run-record.js";
import { markWorktree } from "../records/storage.js";
import { projectAt } from "../workspace/workspace.js";
import { readWorktreeBaseline, recordWorktreeReady, recordWorktreeStart } from "./baseline.js";
import { type RemovalPolicy, type RemovalTarget, removeTarget } from "./removal.js";

export interface RepoWorktree {
  readonly repository: ApprovedRepo;
  /** The user's own. */
  readonly origin: Checkout;
  readonly worktree: Checkout;
}

export interface AttemptWorktrees {
  readonly folder: string;
  /** The project in its one worktree; or, for units of several repositories, `folder`. */
  readonly cwd: string;
  readonly repoWorktrees: readonly RepoWorktree[];
}

/** Commits by repository. */
export type CommitsByRepo = ReadonlyMap<string, string>;

export const runWorktreesFolderOf = ({ storage, record }: Run): string => path.join(storage.worktreesFolder, record.id);

export const attemptFolderOf = (run: Run, { logs }: Attempt): string =>
  path.join(runWorktreesFolderOf(run), path.basename(logs));

export function attemptWorktreesOf(
  run: Run,
  approvedPlan: ApprovedPlan,
  units: readonly string[],
  attempt: Attempt,
): AttemptWorktrees {
  const folder = attemptFolderOf(run, attempt);
  const repoWorktrees = repositoriesWithDependencies(approvedPlan, units).map((repository) => {
    const origin = projectAt(run.storage, repository).checkout;
    return { repository, origin, worktree: checkoutAt(origin, path.join(folder, repository.name)) };
  });
  const [only, other] = repositoriesOf(approvedPlan, units);
  const repoWorktree = other ? undefined : repoWorktrees.find(({ repository }) => repository === only);
  return { folder, cwd: repoWorktree?.worktree.folder ?? folder, repoWorktrees };
}

/** The run's merged work so far; for a repository that it only depends on, the main branch. */
export async function tipsAt({ record }: Run, { repoWorktrees }: AttemptWorktrees): Promise<CommitsByRepo> {
  const tips = repoWorktrees.map(async ({ repository: { id, mainBranch }, origin }): Promise<[string, string]> => {
    const tip = record.repositories.find((worked) => worked.id === id)?.tip;
    return [id, tip ?? (await git(origin, ["rev-parse", "--verify", "--end-of-options", mainBranch ?? "HEAD"]).line())];
  });
  return new Map(await Promise.all(tips));
}

/** Makes a new worktree ready for work. `logs` is a folder. */
export async function prepareWorktree(
  runContext: RunContext,
  { repository, origin, worktree }: RepoWorktree,
  logs: string,
): Promise<void> {
  markWorktree(worktree, runContext.run.storage, runContext.run.record.id);
  await runContext.installContext(origin.folder, worktree.folder);
  if (!repository.setup) return;
  const log = path.join(logs, `setup-${repository.name}.log`);
  const { passed, outcome, tail } = await runApprovedCommand(runContext, repository.setup, worktree.folder, log);
  if (!passed) throw new ContextsError("filesystem", `${outcome}\n${tail}`.trim(), { hint: `the log is \`${log}\`` });
}

export async function createAttemptWorktrees(
  runContext: RunContext,
  { repoWorktrees }: AttemptWorktrees,
  commits: CommitsByRepo,
  attempt: Attempt,
): Promise<void> {
  for (const { repository, origin, worktree } of repoWorktrees) {
    const start = commits.get(repository.id) as string;
    recordWorktreeStart(await addWorktree(origin, worktree.top, start), start);
  }
  for (const repoWorktree of repoWorktrees) {
    await prepareWorktree(runContext, repoWorktree, path.join(runContext.run.folder, attempt.logs));
  }
  for (const { worktree } of repoWorktrees) recordWorktreeReady(worktree);
}

export function worktreeTarget(origin: Checkout, top: string): RemovalTarget {
  return { origin, top, baseline: readWorktreeBaseline(findWorktree(origin, top)) };
}

/** An agent's unmerged files go under a ref that is named for its folder. What the project ignores is build output. */
export function agentRemovalPolicy(folder: string): RemovalPolicy {
  return { keepAs: `${path.basename(path.dirname(folder))}-${path.basename(folder)}`, discard: "ignored" };
}

/** Removes the worktrees that can go. Returns a line for each thing that was not merged, to tell the user. */
export async function removeAttemptWorktrees(
  {
    folder,
    repoWorktrees,
  }: { readonly folder: string; readonly repoWorktrees: readonly Omit<RepoWorktree, "repository">[] },
  removalPolicy = agentRemovalPolicy(folder),
): Promise<string[]> {
  const notes: string[] = [];
  for (const { origin, worktree } of repoWorktrees) {
    const { refusal, keptAt, losses } = await removeTarget(worktreeTarget(origin, worktree.top), removalPolicy);
    if (keptAt) notes.push(`Kept the unmerged work of \`${path.basename(folder)}\` at ${keptAt}`);
    if (refusal) notes.push(`Kept \`${worktree.top}\`, which ${refusal}`);
    else if (losses.ignored.length > 0) {
      notes.push(`Deleted ${quoteAll(losses.ignored)} of \`${path.basename(folder)}\`, which the project ignores`);
    }
  }
  const beside = (ifPossible(() => fs.readdirSync(folder)) ?? []).filter(
    (name) => !repoWorktrees.some(({ worktree }) => path.basename(worktree.top) === name),
  );
  if (beside.length > 0) notes.push(`Kept ${quoteAll(beside)} in \`${folder}\`, outside any repository`);
  ifPossible(() => fs.rmdirSync(folder));
  return notes;
}
