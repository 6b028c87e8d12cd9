/** Reads the agent's answer: a worker's result with a route, or a last line of text. */
import type { Route } from "../../../schema/generated/inbox-ledger.js";
import type { InboxResult } from "../../../schema/generated/inbox-result.js";
import validate from "../../../schema/generated/validate-inbox-result.cjs";
import type { WorkerResult } from "../../../schema/generated/worker-result.js";
import additions from "../../../schema/inbox-result.schema.json" with { type: "json" };
import worker from "../../../schema/worker-result.schema.json" with { type: "json" };
import { readWorkerResult } from "../agents/result.js";
import { describeSchema, fitToSchema } from "../runners/answer-schema.js";
import type { RunnerReply } from "../runners/call.js";
import { lastLine } from "../runners/json-output.js";

export interface RouteChoice extends InboxResult {
  readonly result: WorkerResult;
  /** None if there was nothing to do. */
  readonly route?: Route;
}

type Parsed = RouteChoice | { problem: string };

const { status, summary, confidence, evidence, unresolved } = worker.properties;

export const ROUTE_CHOICE_SCHEMA: object = {
  ...worker,
  required: [...worker.required, "route"],
  properties: { status, summary, confidence, evidence, unresolved, ...additions.properties },
};

const LINE = /^GITHUB_SCAN_RESULT:\s+status=(handled|skipped|failed)(?:\s+route=(\S*))?\s+summary=(.*)$/i;

function fromAnswer(answer: unknown): Parsed {
  const read = readWorkerResult(answer, "researcher");
  if ("problem" in read) return read;
  const added = fitToSchema(answer, additions);
  if (read.result.status === "blocked") return { ...read, route: "human" };
  if (!validate(added)) return { problem: (validate.errors ?? []).map(describeSchema).join("; ") };
  return added.route ? { ...read, ...added } : { problem: "the result has no `route`" };
}

/** The line counts first, since an answer is also found in a block of JSON that the text before it merely quotes. */
export function readRouteChoice({ answer, text }: Pick<RunnerReply, "answer" | "text">): Parsed {
  const [, word, route, said = ""] = LINE.exec(lastLine(text)) ?? [];
  if (!word && answer === undefined) return { problem: "its agent gave no result, as JSON or as a last line" };
  if (!word) return fromAnswer(answer);
  const given = { status: word.toLowerCase() === "failed" ? "blocked" : "done", summary: said };
  return word.toLowerCase() === "skipped" ? readWorkerResult(given, "researcher") : fromAnswer({ ...given, route });
}
