/** Cancelling goes through a file, which needs no process id and works wherever the record can be reached. */
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { ContextsError } from "../../base/error.js";
import { isRunLive, type Run } from "./run-record.js";

const POLL_MS = 100;
const TIMEOUT_MS = 60_000;

const requestOf = ({ folder }: Run): string => join(folder, "cancel");

/** The signal that `work` gets is aborted by `outer`, by a request to cancel, and when `work` ends. */
export async function withCancellation<T>(
  run: Run,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const request = requestOf(run);
  const controller = new AbortController();
  fs.rmSync(request, { force: true });
  const timer = setInterval(() => fs.existsSync(request) && controller.abort(), POLL_MS);
  const signal = AbortSignal.any([controller.signal, ...(outer ? [outer] : [])]);
  try {
    return await work(signal);
  } finally {
    clearInterval(timer);
    controller.abort();
    fs.rmSync(request, { force: true });
  }
}

/** Repeats the request, because an engine that is just starting clears the requests that it finds. */
export async function stopProcess(run: Run): Promise<void> {
  const deadline = Date.now() + TIMEOUT_MS;
  while (isRunLive(run)) {
    if (Date.now() > deadline) {
      throw new ContextsError("busy", `\`${run.record.id}\` has not stopped after ${TIMEOUT_MS / 1000} s`, {
        hint: "its `contexts` may be suspended or asking a question: end it in its terminal",
      });
    }
    fs.writeFileSync(requestOf(run), "");
    await setTimeout(POLL_MS);
  }
}
