/** Runs a worker or a gate. Its output goes straight to files, so nothing is buffered and no pipe can keep us waiting. */
import type { ChildProcess } from "node:child_process";
import { once, setMaxListeners } from "node:events";
import fs from "node:fs";
import { constants } from "node:os";
import { dirname } from "node:path";
import spawn from "cross-spawn";
import { errnoOf } from "../../base/error.js";
import { isFolder } from "../../base/files.js";
import { type Environment, withoutRepositoryVariables } from "../../sources/git/run.js";
import { endGroup, HAS_GROUPS, watchGroup } from "./process-group.js";

export type ProcessExit =
  /** A death by signal is 128 plus its number, as in a shell. */
  | { readonly kind: "exited"; readonly code: number }
  | { readonly kind: "timeout" }
  | { readonly kind: "cancelled" }
  | { readonly kind: "unstartable"; readonly reason: string };

export interface ProcessOptions {
  /** A shell line, or argv. */
  readonly command: string | readonly string[];
  readonly cwd: string;
  /** The whole environment. */
  readonly env: Environment;
  readonly input?: string;
  /** Log files, written afresh. They may be the same file. */
  readonly stdout: string;
  readonly stderr: string;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

function openLog(file: string): number {
  fs.mkdirSync(dirname(file), { recursive: true });
  return fs.openSync(file, "w");
}

function whyUnstartable(error: unknown, { command, cwd }: ProcessOptions): ProcessExit {
  const program = typeof command === "string" ? "sh" : command[0];
  const reasons: Record<string, string> = {
    ENOENT: `\`${program}\` was not found`,
    EACCES: `\`${program}\` is not executable`,
  };
  const reason = reasons[errnoOf(error) ?? ""] ?? (error as Error).message;
  return { kind: "unstartable", reason: isFolder(cwd) ? reason : `the folder \`${cwd}\` does not exist` };
}

function start(options: ProcessOptions): ChildProcess | ProcessExit {
  const { command, cwd, input } = options;
  const [program = "", ...args] = typeof command === "string" ? [command] : command;
  const stdout = openLog(options.stdout);
  const stderr = options.stderr === options.stdout ? stdout : openLog(options.stderr);
  try {
    return spawn(program, args, {
      cwd,
      env: withoutRepositoryVariables(options.env),
      shell: typeof command === "string",
      stdio: [input === undefined ? "ignore" : "pipe", stdout, stderr],
      detached: HAS_GROUPS,
      windowsHide: true,
    });
  } catch (error) {
    return whyUnstartable(error, options);
  } finally {
    for (const log of new Set([stdout, stderr])) fs.closeSync(log);
  }
}

/** When this resolves, the process has ended, and so has everything in its group. */
export async function runProcess(options: ProcessOptions): Promise<ProcessExit> {
  if (options.signal.aborted) return { kind: "cancelled" };
  const child = start(options);
  if ("kind" in child) return child;
  if (child.pid !== undefined) watchGroup(child.pid);
  // It may exit without reading its input.
  child.stdin?.on("error", () => {}).end(options.input);

  const exit = once(child, "exit").then(
    ([code, signal]): ProcessExit => ({
      kind: "exited",
      code: code ?? 128 + constants.signals[signal as NodeJS.Signals],
    }),
    (error) => whyUnstartable(error, options),
  );
  // Node warns about more than ten listeners, and all workers may share this signal.
  setMaxListeners(0, options.signal);
  const listening = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const ending = await new Promise<ProcessExit>((resolve) => {
    void exit.then(resolve);
    timer = setTimeout(resolve, Math.min(options.timeoutMs, LONGEST_TIMER_MS), { kind: "timeout" });
    options.signal.addEventListener("abort", () => resolve({ kind: "cancelled" }), { signal: listening.signal });
  });
  clearTimeout(timer);
  listening.abort();

  if (child.pid !== undefined) await endGroup(child.pid, child.exitCode === null);
  await exit;
  child.stdin?.destroy();
  return ending;
}
