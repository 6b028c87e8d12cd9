/** Calls a runner once, and keeps its prompt and its output in the logs. */
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { ContextsError } from "../../base/error.js";
import { safeStartOf, withoutSecretValues } from "../../install/trust/secrets.js";
import { readLogTail, safeTailOf } from "../process/log-tail.js";
import { type ProcessExit, runProcess } from "../process/run-process.js";
import type { Invocation, RunnerAdapter, RunnerOutput, RunnerRequest } from "./adapter.js";
import type { Runner } from "./choose.js";
import { claudeAdapter } from "./claude.js";
import { codexAdapter } from "./codex.js";
import { commandAdapter } from "./command.js";
import { geminiAdapter } from "./gemini.js";

export interface RunnerReply extends Omit<RunnerOutput, "error"> {
  readonly ending: ProcessExit;
  /** One short text for people, if it did not end well. */
  readonly failure?: string;
}

/** An answer is at the end of the output, however much came before it. */
const ANSWER_BYTES = 8 * 1024 * 1024;
const LONGEST_FAILURE = 600;

function adapterOf(runner: Runner): RunnerAdapter {
  return runner.command === undefined
    ? { claude: claudeAdapter, codex: codexAdapter, gemini: geminiAdapter }[runner.name]
    : commandAdapter(runner.command);
}

async function failureOf(ending: ProcessExit, request: RunnerRequest, error?: string): Promise<string | undefined> {
  if (ending.kind === "unstartable") return `could not start: ${ending.reason}`;
  if (ending.kind === "timeout") return `timed out after ${request.timeoutMs / 1000} s`;
  if (ending.kind === "cancelled") return "cancelled";
  const said = error && (await safeStartOf(error, LONGEST_FAILURE));
  if (ending.code === 0) return said;
  const why = said ?? (await safeTailOf(join(request.logs, "stderr.log"), LONGEST_FAILURE)).trim();
  return `exited with code ${ending.code}${why && `: ${why}`}`;
}

function launch(request: RunnerRequest, { command, input = request.prompt, env }: Invocation): Promise<ProcessExit> {
  const { cwd, logs, timeoutMs, signal } = request;
  const contract = resolve(logs, "contract.json");
  fs.mkdirSync(logs, { recursive: true });
  fs.writeFileSync(join(logs, "prompt.md"), input);
  fs.writeFileSync(contract, `${JSON.stringify(request.contract, null, 2)}\n`);
  return runProcess({
    command,
    cwd,
    env: {
      ...request.env,
      ...env,
      CONTEXTS_ARCHETYPE: request.archetype,
      CONTEXTS_WORKER: request.worker,
      CONTEXTS_CONTRACT: contract,
    },
    input,
    stdout: join(logs, "stdout.log"),
    stderr: join(logs, "stderr.log"),
    timeoutMs,
    signal,
  });
}

export async function callRunner(runner: Runner, request: RunnerRequest): Promise<RunnerReply> {
  const adapter = adapterOf(runner);
  // Not among the logs: Gemini splits a path at its commas, and a project's path may have one.
  let scratch: string | undefined;
  function file(name: string, text: string): string {
    scratch ??= fs.mkdtempSync(join(tmpdir(), "contexts-runner-"));
    fs.writeFileSync(join(scratch, name), text);
    return join(scratch, name);
  }
  try {
    const ending = await launch(request, adapter.start(request, file));
    const { error, ...output } = adapter.read(readLogTail(join(request.logs, "stdout.log"), ANSWER_BYTES));
    return withoutSecretValues({ ...output, ending, failure: await failureOf(ending, request, error) });
  } catch (error) {
    // An agent's settings that cannot be read fail this worker, and not the run.
    if (!(error instanceof ContextsError)) throw error;
    const ending = { kind: "unstartable", reason: error.message } as const;
    return { ending, text: "", answer: undefined, failure: await failureOf(ending, request) };
  } finally {
    if (scratch) fs.rmSync(scratch, { recursive: true, force: true });
  }
}

/** The argv that opens the agent for a person. A command runner has none. */
export function interactiveCommand(runner: Runner, firstMessage: string): readonly string[] | undefined {
  return adapterOf(runner).interactive?.(firstMessage);
}
