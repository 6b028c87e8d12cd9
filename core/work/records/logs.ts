/** Reading what attempts have logged. A log may be gigabytes long and still growing, so only its end is read. */
import fs from "node:fs";
import path from "node:path";
import type { LoggedAttempt, LogText } from "../../../schema/generated/output/runs.js";
import type { Attempt } from "../../../schema/generated/run.js";
import { statOf, unlessGone } from "../../base/files.js";
import type { Run } from "./run-record.js";

const NEWLINE = 0x0a;
const MOST_OF_A_LOG = 256 * 1024;
const MOST_OF_A_PROMPT = 16 * 1024 * 1024;

export const PROMPT_FILE = "prompt.md";

export function attemptsOf(run: Run, { id, attempts }: { id: string; attempts: readonly Attempt[] }): LoggedAttempt[] {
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
export function createLogReader(prompt: boolean): (attempt: LoggedAttempt, mayGrow: boolean) => LogText[] {
  const most = prompt ? MOST_OF_A_PROMPT : MOST_OF_A_LOG;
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
