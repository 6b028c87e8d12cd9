import { isObject } from "../../base/records.js";
import { type RunnerAdapter, sumReportedUsage } from "./adapter.js";
import { lastLine, parseJsonOutput } from "./json-output.js";

/** Any program: the prompt is on its stdin, and its last line is the answer. */
export function commandAdapter(command: readonly string[]): RunnerAdapter {
  return {
    start: () => ({ command }),
    read(stdout) {
      const text = lastLine(stdout);
      const answer = parseJsonOutput(text);
      const usage = isObject(answer) && isObject(answer.usage) ? answer.usage : {};
      return { text, answer, usage: sumReportedUsage([usage.inputTokens], [usage.outputTokens], usage.costUsd) };
    },
  };
}
