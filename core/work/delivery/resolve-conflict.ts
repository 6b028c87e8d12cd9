/** Has an agent resolve a conflict between a run's work and its base. No branch moves. */
import type { WorkerRecord } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { quoteAll } from "../../base/words.js";
import { changesBetween } from "../../contracts/check/changes.js";
import { codeSpan } from "../../formats/markdown/inline.js";
import { git } from "../../sources/git/command.js";
import { commitIn, type Merge, snapshotTree } from "../../sources/git/trees.js";
import { resetTo } from "../../sources/git/worktrees.js";
import { promptSection, runHistoryFor, workerPrompt } from "../agents/prompt.js";
import { readWorkerResult } from "../agents/result.js";
import { runAgent } from "../agents/run-agent.js";
import { addWorker } from "../execution/add-worker.js";
import { beginAttempt, type RunContext, reportProgress } from "../execution/run-context.js";
import { changedScripts } from "../plan/runner-scripts.js";
import { nowIso, saveRun } from "../records/run-record.js";
import {
  type AttemptWorktrees,
  attemptWorktreesOf,
  cleanUpAttempt,
  createAttemptWorktrees,
  type RepoWorktree,
} from "../worktrees/attempt-worktrees.js";
import { commitMessageOf } from "../worktrees/commit-message.js";
import { type ChangeSet, writingUnits } from "./change-set.js";
import { filesWithNewConflictMarkers } from "./conflict-markers.js";
import { stopIfCancelled } from "./gates.js";

type Resolution = { readonly commit: string } | { readonly failure: string };

function resolverPrompt({ base, work, onto }: ChangeSet, { conflicts }: Merge): string[] {
  return promptSection("Conflicts", [
    `${codeSpan(base.name)} (${onto}) comes first between the markers, and the run's work (${work}) second. Leave no marker, and change only these files, named from the top of the repository:`,
    conflicts.map((file) => `- ${codeSpan(file)}`).join("\n"),
  ]);
}

async function attemptResolution(
  runContext: RunContext,
  worker: WorkerRecord,
  worktrees: AttemptWorktrees,
  changeSet: ChangeSet,
  merge: Merge,
): Promise<Resolution> {
  const { run, approvedPlan } = runContext;
  const { origin, repository, base, entry, work, onto } = changeSet;
  const sides = [work, onto];
  const { worktree } = worktrees.repos.find((repo) => repo.repository === repository) as RepoWorktree;
  // `setup` could not read a file with markers, so those come after it.
  await createAttemptWorktrees(runContext, worktrees, new Map([[repository.id, work]]));
  const conflicted = await git(origin, ["commit-tree", "-p", work, "-p", onto, "-m", "Conflicts", merge.tree]).line();
  await resetTo(worktree, conflicted);

  const history = [...runHistoryFor(run.record, worker), ...resolverPrompt(changeSet, merge)];
  const prompt = workerPrompt(approvedPlan, worker, history);
  const { failure, answer } = await runAgent(runContext, worker, { ...worktrees, prompt });
  if (failure) return { failure };
  const read = readWorkerResult(answer, worker.archetype);
  if ("problem" in read) return { failure: read.problem };
  worker.result = read.result;
  if (read.result.status === "blocked") return { failure: read.result.summary };

  const tree = await snapshotTree(worktree);
  const changes = await changesBetween({ ...origin, prefix: "." }, merge.tree, tree);
  const others = changes.flatMap(({ path }) => (merge.conflicts.includes(path) ? [] : path));
  if (others.length > 0) return { failure: `it also changed ${quoteAll(others)}` };
  const marked = await filesWithNewConflictMarkers(origin, { tree, sides }, merge.conflicts);
  if (marked.length > 0) return { failure: `it left conflict markers in ${quoteAll(marked)}` };
  const message = await commitMessageOf(run, `Merge ${base.name} into ${entry.branch}`);
  const commit = await commitIn(origin, { tree, parents: sides, message });
  worker.work = [{ repository: repository.id, start: work, commit, changed: changes.map(({ path }) => path) }];
  return { commit };
}

function failureOf(error: unknown): Resolution {
  if (error instanceof ContextsError) return { failure: error.message };
  throw error;
}

async function runResolver(runContext: RunContext, changeSet: ChangeSet, merge: Merge): Promise<Resolution> {
  const { run, approvedPlan } = runContext;
  const { origin, repository, work, onto } = changeSet;
  const marked = await filesWithNewConflictMarkers(origin, { tree: merge.tree, sides: [work, onto] }, merge.conflicts);
  const unmarked = merge.conflicts.filter((file) => !marked.includes(file));
  if (unmarked.length > 0) return { failure: `the conflict in ${quoteAll(unmarked)} is not one between lines` };
  const scripts = changedScripts(approvedPlan);
  if (scripts.length > 0) return { failure: `${quoteAll(scripts)} changed after the plan was approved` };
  // This fails if there is no runner, before a worker is added.
  runContext.runner();

  const units = writingUnits(run, approvedPlan, repository).map(({ id }) => id);
  const authors = run.record.workers.filter((one) =>
    one.work.some((its) => its.merged && its.repository === repository.id),
  );
  const parent = authors.at(-1) ?? (run.record.workers[0] as WorkerRecord);
  const worker = addWorker(runContext, { id: "resolver", archetype: "resolver", units, dependsOn: [] }, parent.id);
  const attempt = beginAttempt(worker);
  const worktrees = attemptWorktreesOf(run, approvedPlan, units, attempt);
  worker.status = "running";
  saveRun(run);
  reportProgress(runContext, `${worker.id}: resolving ${quoteAll(merge.conflicts)}`);
  const resolution = await attemptResolution(runContext, worker, worktrees, changeSet, merge).catch(failureOf);
  attempt.endedAt ??= nowIso();
  attempt.failure = "failure" in resolution ? resolution.failure : undefined;
  worker.status = "failure" in resolution ? "blocked" : "done";
  await cleanUpAttempt(runContext, worktrees);
  return resolution;
}

/** The commit has the work and the base as its parents. */
export async function resolveConflict(runContext: RunContext, changeSet: ChangeSet, merge: Merge): Promise<Resolution> {
  const resolution = await runResolver(runContext, changeSet, merge).catch(failureOf);
  stopIfCancelled(runContext);
  return resolution;
}
