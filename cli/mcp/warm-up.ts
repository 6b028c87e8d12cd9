import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Session } from "../../core/base/session.js";
import { ownCommand } from "../own-command.js";

/**
 * After an update, the first search of a large tree takes seconds to index it. A client starts its servers well before
 * the model's first call, so one search fills the store meanwhile. Its output and its failure are of no interest: a call
 * that finds no index builds one, and reports what goes wrong. It runs as a process, because a thread would share
 * the protocol's stdout. `done` settles however the search ends.
 */
export function warmUp({ cwd = "." }: Session): { readonly done: Promise<unknown>; stop(): Promise<unknown> } {
  const [program, ...args] = ownCommand("context", "--query", "index", "--offline", "--json", "-C", cwd);
  const child = spawn(program, args, { stdio: "ignore", windowsHide: true });
  const done = once(child, "exit").catch(() => {});
  function stop(): Promise<unknown> {
    child.kill();
    return done;
  }
  return { done, stop };
}
