import type { LogText, RunLogs } from "../../../schema/generated/output/runs.js";
import { ContextsError } from "../../base/error.js";
import type { PartOptions } from "../../work/execution/options.js";
import { chooseWorkerOrGate } from "../../work/records/choose-run.js";
import { openRun } from "../../work/records/run-record.js";
import { findRunStorage } from "../../work/records/storage.js";
import {
  attemptsOf,
  createLogReader,
  followLogs,
  partNamed,
  partsOf,
  requireAttempt,
} from "../../work/reports/logs.js";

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

/** Lists a run's logs, or reads the end of those of one attempt. */
export async function runsLogs(options: LogsOptions): Promise<RunLogs> {
  const { attempt, follow, prompt = false } = options;
  const { run, name } = chooseWorkerOrGate(findRunStorage(options), options);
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
  if (follow) await followLogs(run, name, number, options);
  const latest = follow ? openRun(run.storage, id) : run;
  const logged = requireAttempt(latest, partNamed(latest, name), number, prompt);
  return { id, attempts: [logged], output: createLogReader(prompt)(logged, false) };
}
