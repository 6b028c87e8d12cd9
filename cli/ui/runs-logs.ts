import { basename } from "node:path";
import { firstLine, oneLine } from "../../core/base/one-line.js";
import type { LogText, RunLogs } from "../../schema/generated/output/runs.js";
import type { CommandOutcome } from "../command.js";
import { describeSize } from "./store.js";
import { table } from "./table.js";
import { paint, printData, printNote } from "./terminal.js";

let lastFile: string | undefined;

/** Headings go to stderr, so that a pipe gets the log alone. */
export function printLog({ file, text, omittedBytes }: LogText): void {
  if (file !== lastFile) printNote(paint("dim", `==> ${basename(file)} <==`));
  if (omittedBytes > 0) printNote(paint("dim", `… ${describeSize(omittedBytes)} left out; all of it is in ${file}`));
  lastFile = file;
  printData(text.replace(/\r?\n$/, ""));
}

function listLines({ id, attempts }: RunLogs): string[] {
  if (attempts.length === 0) return [`\`${id}\` has no logs yet`];
  const rows = attempts.map(({ name, attempt, files, failure = "" }) => {
    const logs = files.filter((file) => file.name.endsWith(".log") && file.bytes > 0);
    const sizes = logs.map((file) => `${file.name} (${describeSize(file.bytes)})`).join(", ");
    return [name, `attempt ${attempt}`, sizes || "no output", oneLine(firstLine(failure))];
  });
  return [...table(rows), `Print one with \`contexts runs logs ${id} <worker|gate>\``];
}

export function logsOutcome(logs: RunLogs, { follow }: { follow?: boolean }): CommandOutcome {
  const { output } = logs;
  function text(): string[] {
    if (!output) return listLines(logs);
    if (output.length === 0) printNote("Its logs are empty");
    if (!follow) for (const log of output) printLog(log);
    return [];
  }
  return { data: logs, text };
}
