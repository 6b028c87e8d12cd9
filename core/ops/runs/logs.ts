import { setTimeout } from "node:timers/promises";
import type { LoggedAttempt, LogText, RunLogs } from "../../../schema/generated/output/runs.js";
import type { GateRecord, WorkerRecord } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { count } from "../../base/words.js";
import { readApprovedPlan } from "../../work/plan/approved-plan.js";
import { chooseWorkerOrGate, findWorkerOrGate } from "../../work/records/choose-run.js";
import { attemptsOf, createLogReader, PROMPT_FILE } from "../../work/records/logs.js";
import { isRunLive, openRun, type Run } from "../../work/records/run-record.js";
import { findRunStorage } from "../../work/records/storage.js";
import type { PartOptions } from "./options.js";

export interface LogsOptions extends PartOptions {
  /** From 1. Default: the last. */
  readonly attempt?: number;
  /** What the agent was told, in the place of what it printed. */
  readonly prompt?: boolean;
  /** Wait for the attempt to end, and get its output as it comes. */
  readonly follow?: (output: LogText) => void;
  /** Ends the following. */
  readonly signal?: AbortSignal;
}

type Part = WorkerRecord | GateRecord;

const POLL_MS = 100;

const partsOf = ({ record }: Run): Part[] => [...record.workers, ...record.gates];

/** The logs of a gate that a verdict decides are those of its worker. */
function partNamed(run: Run, name: string): Part {
  const part = findWorkerOrGate(run.record.id, partsOf(run), name);
  const judge =
    "archetype" in part ? undefined : readApprovedPlan(run)?.plan.gates.find(({ id }) => id === name)?.worker;
  return judge ? partNamed(run, judge) : part;
}

async function followLogs({ storage, record }: Run, name: string, number: number, options: LogsOptions): Promise<void> {
  const read = createLogReader(options.prompt ?? false);
  while (!options.signal?.aborted) {
    const run = openRun(storage, record.id);
    const part = partNamed(run, name);
    const attempt = part.attempts[number - 1];
    const mayGrow = isRunLive(run) && (attempt ? !attempt.endedAt : ["pending", "running"].includes(part.status));
    const logged = attemptsOf(run, part)[number - 1];
    for (const output of logged ? read(logged, mayGrow) : []) options.follow?.(output);
    if (!mayGrow) return;
    await setTimeout(POLL_MS);
  }
}

function requireAttempt(run: Run, part: Part, number: number, prompt: boolean): LoggedAttempt {
  const found = attemptsOf(run, part)[number - 1];
  if (found && (!prompt || found.files.some(({ name }) => name === PROMPT_FILE))) return found;
  const made = part.attempts.length;
  const fault = found ? "was given no prompt" : made > 0 ? `has had ${count(made, "attempt")}` : "has not run";
  throw new ContextsError("usage", `\`${part.id}\` ${fault}`, {
    hint: `see \`contexts runs ${made > 0 ? `logs ${run.record.id}` : `why ${run.record.id} ${part.id}`}\``,
  });
}

/** Lists a run's logs, or reads the end of those of one attempt. */
export async function runsLogs(options: LogsOptions): Promise<RunLogs> {
  const { attempt, follow, prompt = false } = options;
  const chosen = chooseWorkerOrGate(findRunStorage(options), options);
  const { name } = chosen;
  let { run } = chosen;
  const { id } = run.record;
  if (name === undefined) {
    if (attempt === undefined && !follow && !prompt) {
      return { id, attempts: partsOf(run).flatMap((part) => attemptsOf(run, part)) };
    }
    throw new ContextsError("usage", "`--attempt`, `--show-prompt` and `--follow` need a worker or a gate", {
      hint: `name one from \`contexts runs show ${id}\``,
    });
  }
  const number = attempt ?? Math.max(1, partNamed(run, name).attempts.length);
  if (follow) {
    await followLogs(run, name, number, options);
    run = openRun(run.storage, id);
  }
  const logged = requireAttempt(run, partNamed(run, name), number, prompt);
  return { id, attempts: [logged], output: createLogReader(prompt)(logged, false) };
}
