/** Cancelling goes through a file, which needs no process id and works wherever the record can be reached. */
import fs from "node:fs";
import { join } from "node:path";
import type { Run } from "./run-record.js";

const POLL_MS = 100;

const requestOf = ({ folder }: Run): string => join(folder, "cancel");

export function requestCancel(run: Run): void {
  fs.writeFileSync(requestOf(run), "");
}

/** `work` gets a signal that follows `outer` and those requests, and that ends its processes if it throws. */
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
