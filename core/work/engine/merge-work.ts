/** From a worker's desk to the run's branches. Doing it twice merges once, so a crash in the middle costs nothing. */
import type { RunRepository, Work, WorkerRecord } from "../../../schema/generated/run.js";
import { sha256 } from "../../base/hash.js";
import type { createQueue } from "../../base/queue.js";
import { count, freeName, shortCommit } from "../../base/words.js";
import { advanceBranch } from "../../sources/git/branches.js";
import { strictGitLine, strictGitLines } from "../../sources/git/strict.js";
import { commitIn, mergeCommits, nestedIn, snapshotTree, treeAt } from "../../sources/git/trees.js";
import { agentsIn, type BoundaryResult, checkWorkBoundary, describeObjection } from "../approval/boundary-check.js";
import type { CommitRange } from "../approval/changed-scripts.js";
import { blockWorker, decisionOn } from "../execution/needs.js";
import type { RunContext } from "../execution/run-context.js";
import { isWriter } from "../records/roles.js";
import { saveRun } from "../records/run-record.js";
import type { AttemptWorktrees, RepoWorktree } from "../worktrees/attempt-worktrees.js";
import { readWorktreeBaseline, recordWorktreeMerged } from "../worktrees/baseline.js";
import { workerCommitMessage } from "../worktrees/commit-message.js";
import { findUnmergeable } from "../worktrees/unmergeable.js";
import { untrackedIn } from "../worktrees/untracked.js";
import { acceptOutsideCommits } from "./outside-commits.js";
import { invalidateAfterMerge } from "./staleness.js";

/** Merges take turns. */
export type MergeQueue = ReturnType<typeof createQueue>;

interface PendingMerge extends BoundaryResult {
  readonly repoWorktree: RepoWorktree;
  readonly work: Work;
  readonly tree: string;
  readonly head: string;
}

function ruleOnWorker(
  { approvedPlan }: RunContext,
  worker: WorkerRecord,
  repoWorktree: RepoWorktree,
  span: Pick<CommitRange, "from" | "to">,
): Promise<BoundaryResult> {
  const { repository, worktree: checkout } = repoWorktree;
  const agents = isWriter(worker) ? agentsIn(approvedPlan, worker.units, repository) : [];
  return checkWorkBoundary(approvedPlan, { repository, checkout, ...span }, agents);
}

/** Only the files count. Commits that the agent made are dropped, and with them whatever it undid. */
async function pendingMergeOf(
  runContext: RunContext,
  worker: WorkerRecord,
  repoWorktree: RepoWorktree,
): Promise<PendingMerge> {
  const { repository, origin, worktree } = repoWorktree;
  const work = worker.work.find((one) => one.repository === repository.id) as Work;
  const nested = await nestedIn(worktree);
  const tree = await snapshotTree(worktree, nested);
  const boundaryResult = await ruleOnWorker(runContext, worker, repoWorktree, { from: work.start, to: tree });
  work.changed = [...boundaryResult.changed];
  const [{ submodules }, [head = work.start]] = await Promise.all([
    untrackedIn(worktree, tree, { ...readWorktreeBaseline(worktree), start: work.start }),
    strictGitLines(worktree, ["rev-parse", "--verify", "HEAD"]),
  ]);
  const unchecked = await findUnmergeable(origin, work.start, { worktree, tree, nested, submodules });
  return {
    ...boundaryResult,
    violations: [...boundaryResult.violations, ...unchecked],
    repoWorktree,
    work,
    tree,
    head,
  };
}

type Obstacle = Parameters<typeof blockWorker>[2];

/** What stops work that has these rulings, if anything does. A yes is for the very files that `files` identifies. */
function obstacleIn(
  { run }: RunContext,
  worker: WorkerRecord,
  offers: readonly PendingMerge[],
  files: string,
): Obstacle | undefined {
  const listed = (kind: "violations" | "approvals"): string[] =>
    offers.flatMap((offer) =>
      offer[kind].map(
        (one) => `${worker.work.length > 1 ? `${offer.work.repository}: ` : ""}${describeObjection(one)}`,
      ),
    );
  const [violations, approvals] = [listed("violations"), listed("approvals")];
  if (violations.length > 0) {
    const reason = `${count(violations.length, "change")} outside its boundary, so none of its work is merged`;
    return { kind: "violation", reason, details: violations };
  }
  const id = freeName(
    `${worker.id}-${shortCommit(sha256(files))}`,
    (need) => decisionOn(run.record, need) === "denied",
  );
  if (approvals.length === 0 || decisionOn(run.record, id) === "approved") return undefined;
  return { id, kind: "approval", reason: "its work needs approval", details: approvals };
}

async function merge(runContext: RunContext, worker: WorkerRecord, offer: PendingMerge): Promise<Obstacle | undefined> {
  const { repoWorktree, work } = offer;
  const { origin } = repoWorktree;
  const repository = runContext.run.record.repositories.find(({ id }) => id === work.repository) as RunRepository;
  const branch = await acceptOutsideCommits(runContext, repoWorktree.repository, repository);
  let { tree, changed } = offer;
  if (branch.tip !== work.start) {
    const theirs = await strictGitLine(origin, ["commit-tree", "-p", work.start, "-m", worker.id, tree]);
    const [merged, before] = await Promise.all([mergeCommits(origin, branch.tip, theirs), treeAt(origin, branch.tip)]);
    if (merged.conflicts.length > 0) {
      const details = merged.conflicts.map((file) => `\`${file}\``);
      return { kind: "conflict", reason: "its work conflicts with what was merged meanwhile", details };
    }
    if (merged.tree === before) return undefined;
    // Git follows a rename that was merged meanwhile, so the change may reach files that the worker never touched.
    const boundaryResult = await ruleOnWorker(runContext, worker, repoWorktree, { from: branch.tip, to: merged.tree });
    const approvals = boundaryResult.approvals.filter(
      ({ path }) => !offer.approvals.some((asked) => asked.path === path),
    );
    const files = [offer.tree, ...approvals.map(({ path }) => path)].join();
    const obstacle = obstacleIn(runContext, worker, [{ ...offer, ...boundaryResult, approvals }], files);
    if (obstacle) return obstacle;
    [tree, changed] = [merged.tree, boundaryResult.changed];
  }
  const message = await workerCommitMessage(runContext.run, worker);
  const commit = await commitIn(origin, { tree, parents: [branch.tip], message });
  await advanceBranch(origin, branch, commit);
  work.merged = commit;
  repository.tip = commit;
  invalidateAfterMerge(runContext, { repository: repository.id, changed, by: worker });
  return undefined;
}

/** Returns whether all of it is merged. If not, the worker is blocked. */
export async function mergeWork(
  runContext: RunContext,
  worker: WorkerRecord,
  attemptWorktrees: AttemptWorktrees,
  inTurn: MergeQueue,
): Promise<boolean> {
  const offers = await Promise.all(
    attemptWorktrees.repoWorktrees.map((repoWorktree) => pendingMergeOf(runContext, worker, repoWorktree)),
  );
  let obstacle = obstacleIn(runContext, worker, offers, offers.map(({ tree }) => tree).join());
  if (!obstacle) {
    worker.step = "merging";
    saveRun(runContext.run);
  }
  for (const offer of offers.filter(({ changed }) => changed.length > 0)) {
    obstacle ??= await inTurn(() => merge(runContext, worker, offer));
  }
  if (obstacle) blockWorker(runContext, worker, obstacle);
  else for (const offer of offers) recordWorktreeMerged(offer.repoWorktree.worktree, offer);
  return !obstacle;
}
