/** One worker, from whichever step it has reached to its end. */

import type { Attempt, WorkerRecord } from "../../../schema/generated/run.js";
import type { WorkerResult } from "../../../schema/generated/worker-result.js";
import { firstLine } from "../../base/one-line.js";
import { literal } from "../../git/literal.js";
import { codeBlock } from "../../markdown/inline.js";
import { safeStartOf } from "../../trust/secrets.js";
import { askAgent } from "../ask.js";
import { clearDesk, type Desk, deskOf, setUpDesk, tipsAt } from "../desk.js";
import { promptFor, section, storyFor } from "../prompt.js";
import { saveRun } from "../records.js";
import { NO_VERDICT, readResult } from "../result.js";
import { judges, writes } from "../roles.js";
import { lastLine } from "../runners/json.js";
import { announce, beginAttempt, type Shift } from "../shift.js";
import { followVerdict, isAdverse, verdictOf } from "./fixes.js";
import { land, type Turns } from "./land.js";
import { block } from "./needs.js";
import { restorePartialWork } from "./partial-work.js";
import { followProposals, withSafeNames } from "./proposals.js";

const LONGEST_PATCH = 60_000;
const LONGEST_QUOTE = 200;

/** An agent that only reads may be unable to run git, so it is shown the change if that is short. */
async function changeSoFar({ run }: Shift, { seats }: Desk): Promise<string[]> {
  const parts = seats.map(async ({ repository, origin }): Promise<string | undefined> => {
    const { start, tip } = run.record.repositories.find(({ id }) => id === repository.id) ?? {};
    if (!start || !tip || start === tip) return undefined;
    const show = async (format: string): Promise<string> =>
      (await literal(origin, ["diff-tree", "-r", "-M", format, start, tip])).toString();
    const patch = await show("--patch");
    const shown = patch.length > LONGEST_PATCH / seats.length ? await show("--stat=120,100,200") : patch;
    return `In \`${repository.name}\`, \`git diff ${start} HEAD\`:\n\n${codeBlock(shown, "diff")}`;
  });
  return section("The change so far", await Promise.all(parts));
}

async function inPlaceOfResult(text: string): Promise<string> {
  const line = await safeStartOf(lastLine(text), LONGEST_QUOTE);
  return `The whole result must be on the last line of its output, which ${line ? `is: ${line}` : "is empty"}`;
}

/** Leaves the worker at `checking`, unless it is blocked or was cancelled. */
async function attemptWork(shift: Shift, worker: WorkerRecord): Promise<void> {
  const { run, terms, signal } = shift;
  const attempt = beginAttempt(worker);
  const desk = deskOf(run, terms, worker.units, attempt);
  Object.assign(worker, { step: "working", result: undefined, stale: undefined });
  announce(shift, `${worker.id}: started`);
  const tips = await tipsAt(run, desk);
  worker.work = [...tips].map(([repository, start]) => ({ repository, start }));
  saveRun(run);
  await setUpDesk(shift, desk, tips, attempt);
  const partial = await restorePartialWork(shift, worker, desk);
  const change = worker.archetype === "implementer" ? [] : await changeSoFar(shift, desk);
  const prompt = promptFor(terms, worker, [...storyFor(run.record, worker), ...partial, ...change]);
  const { failure, answer, ending, text } = await askAgent(shift, worker, { attempt, cwd: desk.cwd, prompt });
  if (signal.aborted && ending.kind === "cancelled") return;
  const read = readResult(answer, worker.archetype);
  if (failure) {
    // A script that gives up often says why, and then exits with an error.
    const details = "result" in read ? [`It reported: ${read.result.summary}`, ...(read.result.unresolved ?? [])] : [];
    return block(shift, worker, { kind: "failed", reason: failure, details });
  }
  if ("problem" in read) {
    const details = answer === undefined ? [await inPlaceOfResult(text)] : [];
    return block(shift, worker, { kind: "malformed", reason: read.problem, details });
  }
  const result = await withSafeNames(read.result);
  worker.result = result;
  attempt.findings = result.findings;
  if (result.status === "blocked" && !(judges(worker) && isAdverse(result))) {
    if (writes(worker)) attempt.partial = true;
    return block(shift, worker, { kind: "blocked", reason: result.summary, details: result.unresolved });
  }
  for (const earlier of worker.attempts) earlier.partial = undefined;
  worker.step = "checking";
}

function conclude(shift: Shift, worker: WorkerRecord): void {
  const result = worker.result as WorkerResult;
  if (worker.stale) return void Object.assign(worker, { status: "pending", step: undefined });
  followProposals(shift, worker);
  if (judges(worker) && isAdverse(result) && !followVerdict(shift, worker, result)) return;
  // Its findings were refuted, or its result comes from a stored record.
  if (judges(worker) && !result.verdict) return block(shift, worker, { kind: "malformed", reason: NO_VERDICT });
  Object.assign(worker, { status: "done", step: undefined });
  announce(shift, `${worker.id}: ${verdictOf(worker) ?? "done"}: ${firstLine(result.summary)}`);
}

async function tidyUp(shift: Shift, desk: Desk): Promise<void> {
  for (const note of await clearDesk(desk)) announce(shift, note);
}

export interface Crew {
  readonly inTurn: Turns;
  /** Lets the next agent start while this one's work is checked and merged. */
  freeSlot(): void;
  /** For work that nothing waits for but the end of the run. */
  later(work: Promise<void>): void;
}

export async function advanceWorker(shift: Shift, worker: WorkerRecord, crew: Crew): Promise<void> {
  const { run, terms } = shift;
  if (!worker.step) await attemptWork(shift, worker);
  crew.freeSlot();
  if (worker.status !== "running" || worker.step === "working") return;
  if (worker.step !== "judging") {
    const desk = deskOf(run, terms, worker.units, worker.attempts.at(-1) as Attempt);
    if (!(await land(shift, worker, desk, crew.inTurn))) return;
    worker.step = "judging";
    saveRun(run);
    crew.later(tidyUp(shift, desk));
  }
  conclude(shift, worker);
}
