/** Reads a worker's answer as a `WorkerResult`. Harmless mistakes are corrected, and the rest are reported. */
import validate from "../../../schema/generated/validate-worker-result.cjs";
import type { WorkerResult } from "../../../schema/generated/worker-result.js";
import schema from "../../../schema/worker-result.schema.json" with { type: "json" };
import { isObject } from "../../base/records.js";
import { isReviewer } from "../records/roles.js";
import { describeSchema, fitToSchema } from "../runners/answer-schema.js";

export const RESULT_SCHEMA: object = schema;

export const NO_VERDICT = "the result has no `verdict`";

const SUMMARY_LINES = 3;
const PROSE_LISTS = ["changes", "evidence", "tests", "unresolved"];

/** A list that is cut short must not lose what blocks the work. */
function blockingFirst(findings: unknown): unknown {
  if (!Array.isArray(findings) || findings.length <= schema.properties.findings.maxItems) return findings;
  const rank = (finding: unknown): number => (isObject(finding) && /blocking/i.test(String(finding.severity)) ? 0 : 1);
  return findings.toSorted((a, b) => rank(a) - rank(b));
}

const isGiven = (value: unknown): boolean => value !== undefined && value !== null;

/** Turns into text the fields that only people and later prompts read. */
function proseOf(answer: Record<string, unknown>): Record<string, unknown> {
  const texts = (value: unknown): string[] =>
    [value]
      .flat()
      .filter((one) => isGiven(one) && one !== "")
      .map((one) => (typeof one === "string" ? one : JSON.stringify(one)));
  const lists = PROSE_LISTS.filter((key) => typeof answer[key] !== "string" && isGiven(answer[key]));
  return {
    ...Object.fromEntries(lists.map((key) => [key, texts(answer[key])])),
    summary: Array.isArray(answer.summary) ? texts(answer.summary).join("\n") : answer.summary,
  };
}

export function readWorkerResult(answer: unknown, archetype: string): { result: WorkerResult } | { problem: string } {
  if (!isObject(answer)) {
    return { problem: answer === undefined ? "it gave no result as JSON" : "the result is not a JSON object" };
  }
  const tidied = { ...answer, ...proseOf(answer), findings: blockingFirst(answer.findings) };
  const given = fitToSchema(tidied, schema) as Record<string, unknown>;
  const isVerifier = archetype === "verifier" && given.verdicts !== undefined;
  const result = isVerifier ? { status: "done", summary: "Challenged the blocking findings.", ...given } : given;
  if (!validate(result)) return { problem: (validate.errors ?? []).map(describeSchema).join("; ") };
  const isBlocking = result.status === "blocked" || result.findings?.some(({ severity }) => severity === "blocking");
  if (isReviewer({ archetype }) && !result.verdict && !isBlocking) return { problem: NO_VERDICT };
  const lines = result.summary.split(/\s*[\r\n]\s*/, SUMMARY_LINES);
  return { result: { ...result, summary: lines.join("\n") } };
}
