import { safeTailOf } from "../process/log-tail.js";
import { runProcess } from "../process/run-process.js";
import type { RunContext } from "./run-context.js";

export interface CommandReport {
  readonly passed: boolean;
  /** One line: the command, and how it ended. */
  readonly outcome: string;
  /** The end of its output, if it failed. */
  readonly tail: string;
}

const MAX_TAIL_LENGTH = 4000;
const SHOWN_LINES = 10;

/** As many lines of its output as a person is shown. */
export const lastLines = ({ tail }: CommandReport): string[] => (tail ? tail.split("\n").slice(-SHOWN_LINES) : []);

/** Runs one of the project's approved shell lines. */
export async function runApprovedCommand(
  context: RunContext,
  command: string,
  cwd: string,
  log: string,
): Promise<CommandReport> {
  const { env, signal, approvedPlan } = context;
  const { timeout } = approvedPlan.settings;
  const ending = await runProcess({ command, cwd, env, stdout: log, stderr: log, timeoutMs: timeout * 1000, signal });
  const passed = ending.kind === "exited" && ending.code === 0;
  const how =
    ending.kind === "exited"
      ? `exited with code ${ending.code}`
      : ending.kind === "unstartable"
        ? `could not start: ${ending.reason}`
        : { timeout: `timed out after ${timeout} s`, cancelled: "was cancelled" }[ending.kind];
  return { passed, outcome: `\`${command}\` ${how}`, tail: passed ? "" : await safeTailOf(log, MAX_TAIL_LENGTH) };
}
