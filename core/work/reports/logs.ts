/** Reading what attempts have logged. A log may be gigabytes long and still growing, so only its end is read. */
import fs from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import type { LoggedAttempt, LogText, RunLogs } from "../../../schema/generated/output/runs.js";
import type { GateRecord, WorkerRecord } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { statOf, unlessGone } from "../../base/files.js";
import { count } from "../../base/words.js";
import type { LogsOptions } from "../execution/options.js";
import { readApprovedPlan } from "../plan/approved-plan.js";
import { findWorkerOrGate } from "../records/choose-run.js";
import { isRunLive, openRun, type Run } from "../records/run-record.js";

type Part = WorkerRecord | GateRecord;

const POLL_MS = 100;
const NEWLINE = 0x0a;
const MAX_LOG_BYTES = 256 * 1024;
const MAX_PROMPT_BYTES = 16 * 1024 * 1024;
const PROMPT_FILE = "prompt.md";

function attemptsOf(run: Run, { id, attempts }: Part): LoggedAttempt[] {
  return attempts.map(({ logs, failure }, index) => {
    const folder = path.join(run.folder, logs);
    const names = (unlessGone(() => fs.readdirSync(folder)) ?? []).sort();
    const files = names.map((name) => ({ name, bytes: statOf(path.join(folder, name))?.size ?? 0 }));
    return { name: id, attempt: index + 1, folder, failure, files };
  });
}

function bytesOf(file: string, start: number, end: number): Buffer {
  const buffer = Buffer.allocUnsafe(Math.max(0, end - start));
  const log = fs.openSync(file, "r");
  try {
    return buffer.subarray(0, fs.readSync(log, buffer, 0, buffer.length, start));
  } finally {
    fs.closeSync(log);
  }
}

/**
 * Returns a function that gives what an attempt's logs, or its prompt, have gained since the last call. While they
 * may grow, a line that is not whole yet is left for the next call.
 */
function createLogReader(prompt: boolean): (attempt: LoggedAttempt, mayGrow: boolean) => LogText[] {
  const most = prompt ? MAX_PROMPT_BYTES : MAX_LOG_BYTES;
  const offsets = new Map<string, number>();
  return ({ folder, files }, mayGrow) =>
    files.flatMap(({ name, bytes: size }) => {
      if (prompt ? name !== PROMPT_FILE : !name.endsWith(".log")) return [];
      const file = path.join(folder, name);
      const from = offsets.get(file) ?? 0;
      const start = Math.max(from, size - most);
      const bytes = bytesOf(file, start, size);
      const first = start > from ? bytes.subarray(0, -1).indexOf(NEWLINE) + 1 : 0;
      const last = mayGrow ? bytes.lastIndexOf(NEWLINE) + 1 : bytes.length;
      if (last <= first) return [];
      offsets.set(file, start + last);
      return { file, text: bytes.toString("utf8", first, last), omittedBytes: start + first - from };
    });
}

const partsOf = ({ record }: Run): Part[] => [...record.workers, ...record.gates];

/** The logs of a gate that a verdict decides are those of its worker. */
function partNamed(run: Run, name: string): Part {
  const part = findWorkerOrGate(run.record.id, partsOf(run), name);
  const reviewer =
    "archetype" in part ? undefined : readApprovedPlan(run)?.plan.gates.find(({ id }) => id === name)?.worker;
  return reviewer ? partNamed(run, reviewer) : part;
}

async function followLogs(opened: Run, name: string, number: number, options: LogsOptions): Promise<void> {
  const read = createLogReader(options.prompt ?? false);
  while (!options.signal?.aborted) {
    const run = openRun(opened.storage, opened.record.id);
    const part = partNamed(run, name);
    const attempt = part.attempts[number - 1];
    const mayGrow = isRunLive(run) && (attempt ? !attempt.endedAt : ["pending", "running"].includes(part.status));
    const logged = attemptsOf(run, part)[number - 1];
    for (const output of logged ? read(logged, mayGrow) : []) options.follow?.(output);
    if (!mayGrow) return;
    await setTimeout(POLL_MS);
  }
}

export const listAttempts = (run: Run): LoggedAttempt[] => partsOf(run).flatMap((part) => attemptsOf(run, part));

export async function readAttempt(opened: Run, name: string, options: LogsOptions): Promise<RunLogs> {
  const { attempt = Math.max(1, partNamed(opened, name).attempts.length), follow, prompt = false } = options;
  if (follow) await followLogs(opened, name, attempt, options);
  const run = follow ? openRun(opened.storage, opened.record.id) : opened;
  const part = partNamed(run, name);
  const found = attemptsOf(run, part)[attempt - 1];
  if (found && (!prompt || found.files.some((file) => file.name === PROMPT_FILE))) {
    return { id: run.record.id, attempts: [found], output: createLogReader(prompt)(found, false) };
  }
  const made = part.attempts.length;
  const fault = found ? "was given no prompt" : made > 0 ? `has had ${count(made, "attempt")}` : "has not run";
  throw new ContextsError("usage", `\`${part.id}\` ${fault}`, {
    hint: `see \`contexts runs ${made > 0 ? `logs ${run.record.id}` : `why ${run.record.id} ${part.id}`}\``,
  });
}
