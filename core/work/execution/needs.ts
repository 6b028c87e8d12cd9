/** What the engine cannot decide goes to a person. */
import type { Need, RunRecord, WorkerRecord } from "../../../schema/generated/run.js";
import { firstLine } from "../../base/one-line.js";
import { type RunContext, reportProgress } from "./run-context.js";

/** These take a yes or a no. The others are tried again. */
export const isQuestion = ({ kind }: Need): boolean => kind === "approval" || kind === "proposal";

export function decisionOn({ decisions = [] }: RunRecord, need: string): "approved" | "denied" | undefined {
  const answer = decisions.findLast((one) => one.need === need && one.answer !== "answered")?.answer;
  return answer === "answered" ? undefined : answer;
}

/** What a person has yet to answer. */
export function openNeeds(record: RunRecord): Need[] {
  return record.needsHuman.filter((need) => !isQuestion(need) || !decisionOn(record, need.id));
}

/** Whether a person has answered since the worker or gate last started. Some ids of needs recur. */
export function isAnswered(record: RunRecord, need: Need): boolean {
  if (isQuestion(need)) return decisionOn(record, need.id) !== undefined;
  const part = [...record.workers, ...record.gates].find(({ id }) => id === (need.worker ?? need.gate));
  const since = part?.attempts.at(-1)?.startedAt ?? "";
  return (record.decisions ?? []).some((decision) => decision.need === need.id && decision.at >= since);
}

export function raiseNeed(context: RunContext, need: Need): void {
  const { record } = context.run;
  record.needsHuman = [...record.needsHuman.filter(({ id }) => id !== need.id), need];
  reportProgress(context, `${need.worker ?? need.gate}: needs a person: ${firstLine(need.reason)}`);
}

/** Stops a worker. Its worktrees stay as they are, for a person to look at. */
export function blockWorker(context: RunContext, worker: WorkerRecord, need: Omit<Need, "id"> & { id?: string }): void {
  worker.status = "blocked";
  const attempt = worker.attempts.at(-1);
  if (attempt && need.kind !== "approval") attempt.failure = [need.reason, ...(need.details ?? [])].join("\n");
  raiseNeed(context, { id: worker.id, worker: worker.id, ...need });
}
