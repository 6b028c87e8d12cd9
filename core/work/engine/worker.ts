/** One worker, from whichever step it has reached to its end. */

import type { Attempt, WorkerRecord } from "../../../schema/generated/run.js";
import type { WorkerResult } from "../../../schema/generated/worker-result.js";
import { firstLine } from "../../base/one-line.js";
import { codeBlock } from "../../formats/markdown/inline.js";
import { safeStartOf } from "../../install/trust/secrets.js";
import { git } from "../../sources/git/command.js";
import { promptSection, runHistoryFor, workerPrompt } from "../agents/prompt.js";
import { NO_VERDICT, readWorkerResult } from "../agents/result.js";
import { runAgent } from "../agents/run-agent.js";
import { blockWorker } from "../execution/needs.js";
import { beginAttempt, type RunContext, reportProgress } from "../execution/run-context.js";
import { isReviewer, isWriter } from "../records/roles.js";
import { saveRun } from "../records/run-record.js";
import { lastLine } from "../runners/json-output.js";
import {
  type AttemptWorktrees,
  attemptWorktreesOf,
  createAttemptWorktrees,
  removeAttemptWorktrees,
  tipsAt,
} from "../worktrees/attempt-worktrees.js";
import { handleVerdict, isAdverse, verdictOf } from "./fixes.js";
import { type MergeQueue, mergeWork } from "./merge-work.js";
import { restorePartialWork } from "./partial-work.js";
import { handleProposedWorkers, withSafeNames } from "./proposed-workers.js";

const LONGEST_PATCH = 60_000;
const LONGEST_QUOTE = 200;

/** An agent that only reads may be unable to run git, so it is shown the change if that is short. */
async function diffSoFar({ run }: RunContext, { repoWorktrees }: AttemptWorktrees): Promise<string[]> {
  const parts = repoWorktrees.map(async ({ repository, origin }): Promise<string | undefined> => {
    const { start, tip } = run.record.repositories.find(({ id }) => id === repository.id) ?? {};
    if (!start || !tip || start === tip) return undefined;
    const show = async (format: string): Promise<string> =>
      await git(origin, ["diff-tree", "-r", "-M", format, start, tip]).text();
    const patch = await show("--patch");
    const shown = patch.length > LONGEST_PATCH / repoWorktrees.length ? await show("--stat=120,100,200") : patch;
    return `In \`${repository.name}\`, \`git diff ${start} HEAD\`:\n\n${codeBlock(shown, "diff")}`;
  });
  return promptSection("The change so far", await Promise.all(parts));
}

async function inPlaceOfResult(text: string): Promise<string> {
  const line = await safeStartOf(lastLine(text), LONGEST_QUOTE);
  return `The whole result must be on the last line of its output, which ${line ? `is: ${line}` : "is empty"}`;
}

/** Leaves the worker at `checking`, unless it is blocked or was cancelled. */
async function attemptWork(runContext: RunContext, worker: WorkerRecord): Promise<void> {
  const { run, approvedPlan, signal } = runContext;
  const attempt = beginAttempt(worker);
  const attemptWorktrees = attemptWorktreesOf(run, approvedPlan, worker.units, attempt);
  Object.assign(worker, { step: "working", result: undefined, stale: undefined });
  reportProgress(runContext, `${worker.id}: started`);
  const tips = await tipsAt(run, attemptWorktrees);
  worker.work = [...tips].map(([repository, start]) => ({ repository, start }));
  saveRun(run);
  await createAttemptWorktrees(runContext, attemptWorktrees, tips, attempt);
  const partial = await restorePartialWork(runContext, worker, attemptWorktrees);
  const change = worker.archetype === "implementer" ? [] : await diffSoFar(runContext, attemptWorktrees);
  const prompt = workerPrompt(approvedPlan, worker, [...runHistoryFor(run.record, worker), ...partial, ...change]);
  const { failure, answer, ending, text } = await runAgent(runContext, worker, {
    attempt,
    cwd: attemptWorktrees.cwd,
    prompt,
  });
  if (signal.aborted && ending.kind === "cancelled") return;
  const read = readWorkerResult(answer, worker.archetype);
  if (failure) {
    // A script that gives up often says why, and then exits with an error.
    const details = "result" in read ? [`It reported: ${read.result.summary}`, ...(read.result.unresolved ?? [])] : [];
    return blockWorker(runContext, worker, { kind: "failed", reason: failure, details });
  }
  if ("problem" in read) {
    const details = answer === undefined ? [await inPlaceOfResult(text)] : [];
    return blockWorker(runContext, worker, { kind: "malformed", reason: read.problem, details });
  }
  const result = await withSafeNames(read.result);
  worker.result = result;
  attempt.findings = result.findings;
  if (result.status === "blocked" && !(isReviewer(worker) && isAdverse(result))) {
    if (isWriter(worker)) attempt.partial = true;
    return blockWorker(runContext, worker, { kind: "blocked", reason: result.summary, details: result.unresolved });
  }
  for (const earlier of worker.attempts) earlier.partial = undefined;
  worker.step = "checking";
}

function conclude(runContext: RunContext, worker: WorkerRecord): void {
  const result = worker.result as WorkerResult;
  if (worker.stale) return void Object.assign(worker, { status: "pending", step: undefined });
  handleProposedWorkers(runContext, worker);
  if (isReviewer(worker) && isAdverse(result) && !handleVerdict(runContext, worker, result)) return;
  // Its findings were refuted, or its result comes from a stored record.
  if (isReviewer(worker) && !result.verdict) {
    return blockWorker(runContext, worker, { kind: "malformed", reason: NO_VERDICT });
  }
  Object.assign(worker, { status: "done", step: undefined });
  reportProgress(runContext, `${worker.id}: ${verdictOf(worker) ?? "done"}: ${firstLine(result.summary)}`);
}

async function cleanUp(runContext: RunContext, attemptWorktrees: AttemptWorktrees): Promise<void> {
  for (const note of await removeAttemptWorktrees(attemptWorktrees)) reportProgress(runContext, note);
}

export interface WorkerEnvironment {
  readonly inTurn: MergeQueue;
  /** Lets the next agent start while this one's work is checked and merged. */
  freeSlot(): void;
  /** For work that nothing waits for but the end of the run. */
  later(work: Promise<void>): void;
}

export async function advanceWorker(
  runContext: RunContext,
  worker: WorkerRecord,
  workerEnvironment: WorkerEnvironment,
): Promise<void> {
  const { run, approvedPlan } = runContext;
  if (!worker.step) await attemptWork(runContext, worker);
  workerEnvironment.freeSlot();
  if (worker.status !== "running" || worker.step === "working") return;
  if (worker.step !== "judging") {
    const attemptWorktrees = attemptWorktreesOf(run, approvedPlan, worker.units, worker.attempts.at(-1) as Attempt);
    if (!(await mergeWork(runContext, worker, attemptWorktrees, workerEnvironment.inTurn))) return;
    worker.step = "judging";
    saveRun(run);
    workerEnvironment.later(cleanUp(runContext, attemptWorktrees));
  }
  conclude(runContext, worker);
}
