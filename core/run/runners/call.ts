/** One call of one runner: a job in, a reply out, and everything that was said kept in the job's logs. */
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { ContextsError } from "../../base/error.js";
import { safeStartOf, withoutSecretValues } from "../../trust/secrets.js";
import { type Ending, runProcess } from "../process.js";
import { safeTailOf, tailOf } from "../tail.js";
import type { Adapter, Invocation, Job, Output } from "./adapter.js";
import type { Runner } from "./choose.js";
import { claude } from "./claude.js";
import { codex } from "./codex.js";
import { commandAdapter } from "./command.js";
import { gemini } from "./gemini.js";

export interface Reply extends Omit<Output, "error"> {
  readonly ending: Ending;
  /** One short text for people, if it did not end well. */
  readonly failure?: string;
}

/** An answer is at the end of the output, however much came before it. */
const ANSWER_BYTES = 8 * 1024 * 1024;
const LONGEST_FAILURE = 600;

function adapterOf(runner: Runner): Adapter {
  return runner.command === undefined ? { claude, codex, gemini }[runner.name] : commandAdapter(runner.command);
}

async function failureOf(ending: Ending, error: string | undefined, job: Job): Promise<string | undefined> {
  if (ending.kind === "unstartable") return `could not start: ${ending.reason}`;
  if (ending.kind === "timeout") return `timed out after ${job.timeoutMs / 1000} s`;
  if (ending.kind === "cancelled") return "cancelled";
  const said = error && (await safeStartOf(error, LONGEST_FAILURE));
  if (ending.code === 0) return said;
  const why = said ?? (await safeTailOf(join(job.logs, "stderr.log"), LONGEST_FAILURE)).trim();
  return `exited with code ${ending.code}${why && `: ${why}`}`;
}

function launch(job: Job, { command, input = job.prompt, env }: Invocation): Promise<Ending> {
  const { cwd, logs, timeoutMs, signal } = job;
  const contract = resolve(logs, "contract.json");
  fs.mkdirSync(logs, { recursive: true });
  fs.writeFileSync(join(logs, "prompt.md"), input);
  fs.writeFileSync(contract, `${JSON.stringify(job.contract, null, 2)}\n`);
  return runProcess({
    command,
    cwd,
    env: {
      ...job.env,
      ...env,
      CONTEXTS_ARCHETYPE: job.archetype,
      CONTEXTS_WORKER: job.worker,
      CONTEXTS_CONTRACT: contract,
    },
    input,
    stdout: join(logs, "stdout.log"),
    stderr: join(logs, "stderr.log"),
    timeoutMs,
    signal,
  });
}

export async function callRunner(runner: Runner, job: Job): Promise<Reply> {
  const adapter = adapterOf(runner);
  // Not among the logs: Gemini splits a path at its commas, and a project's path may have one.
  let scratch: string | undefined;
  function file(name: string, text: string): string {
    scratch ??= fs.mkdtempSync(join(tmpdir(), "contexts-runner-"));
    fs.writeFileSync(join(scratch, name), text);
    return join(scratch, name);
  }
  try {
    const ending = await launch(job, adapter.start(job, file));
    const { error, ...output } = adapter.read(tailOf(join(job.logs, "stdout.log"), ANSWER_BYTES));
    return withoutSecretValues({ ...output, ending, failure: await failureOf(ending, error, job) });
  } catch (error) {
    // An agent's settings that cannot be read fail this worker, and not the run.
    if (!(error instanceof ContextsError)) throw error;
    const ending = { kind: "unstartable", reason: error.message } as const;
    return { ending, text: "", answer: undefined, failure: await failureOf(ending, undefined, job) };
  } finally {
    if (scratch) fs.rmSync(scratch, { recursive: true, force: true });
  }
}

/** The argv that opens the agent for a person. A command runner has none. */
export function interactiveCommand(runner: Runner, firstMessage: string): readonly string[] | undefined {
  return adapterOf(runner).interactive?.(firstMessage);
}
