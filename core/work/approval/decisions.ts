/** A person's yes or no: to a plan as it stands, and to the questions that its run raises. */
import os from "node:os";
import type { Plan } from "../../../schema/generated/plan.js";
import type { Decision, Need, RunRecord, WorkerRecord } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { firstLine } from "../../base/one-line.js";
import { sameData } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";
import { withoutSecretValues } from "../../install/trust/secrets.js";
import { readConfig } from "../../sources/git/checkout.js";
import { isQuestion } from "../execution/needs.js";
import { type ApprovedPlan, readApprovedPlan, writeApprovedPlan } from "../plan/approved-plan.js";
import { unverifiedCriteria } from "../plan/check-plan.js";
import { hashOfPlanDraft, type PlanDraft, planFileOf, readPlanDraft } from "../plan/plan-file.js";
import { nowIso, type Run } from "../records/run-record.js";
import { markApproved, markDenied, markWaiting } from "../records/status.js";
import type { RunStorage } from "../records/storage.js";
import { projectAt } from "../workspace/workspace.js";

export async function signerOf({ project }: RunStorage, given: string | undefined): Promise<string> {
  if (process.env.CONTEXTS_WORKER) {
    throw new ContextsError("usage", "a worker cannot approve or answer for a person", {
      hint: "end with the status `blocked`, and put the question under `unresolved`",
    });
  }
  return given?.trim() || (await readConfig(project.root, "user.name")) || os.userInfo().username;
}

/** Refuses a request, a task and a shipped run: the engine runs none of them. */
export function refuseClosed(run: Run): void {
  const { id, status } = run.record;
  if (run.kind === "request") {
    throw new ContextsError("usage", `\`${id}\` is the inbox's run for \`${run.item}\``, {
      hint: "see what it waits for with `contexts inbox status`",
    });
  }
  if (run.kind === "task") {
    const hint = `finish it with \`contexts task complete ${id}\``;
    throw new ContextsError("usage", `\`${id}\` is a task`, { hint });
  }
  if (status === "shipped") {
    throw new ContextsError("usage", `\`${id}\` has been shipped`, { hint: "plan further work as a new run" });
  }
}

/** Brings the record's workers and gates into line with a plan. What has been done stays done. */
export function syncRecordWithPlan(record: RunRecord, plan: Plan, before: Plan | undefined): void {
  const known = new Map(record.workers.map((worker) => [worker.id, worker]));
  const units = new Set([...plan.workers, ...plan.gates].flatMap((one) => one.units ?? []));
  const planned = plan.workers.map((worker) => {
    const state = known.get(worker.id);
    known.delete(worker.id);
    const added = state?.dependsOn.filter((id) => known.get(id)?.parent === worker.id) ?? [];
    const blank = { status: "pending" as const, attempts: [], work: [], ...state };
    return { ...blank, ...worker, objective: worker.objective, dependsOn: [...worker.dependsOn, ...added] };
  });
  const isKept = ({ status, parent }: WorkerRecord): boolean => status === "done" || Boolean(parent);
  const all = [
    ...planned,
    ...[...known.values()].filter((one) => isKept(one) && one.units.every((id) => units.has(id))),
  ];
  const ids = new Set(all.map(({ id }) => id));
  record.workers = all.map((worker) => ({ ...worker, dependsOn: worker.dependsOn.filter((id) => ids.has(id)) }));
  record.gates = plan.gates.map((gate) => {
    const state = record.gates.find(({ id }) => id === gate.id);
    const isSame = before?.gates.some((other) => sameData(other, gate));
    return state && isSame ? state : { id: gate.id, status: "pending", attempts: state?.attempts ?? [] };
  });
  for (const { id } of record.gates) ids.add(id);
  record.needsHuman = record.needsHuman.filter(({ worker, gate }) => ids.has(worker ?? gate ?? ""));
  record.title = plan.title;
}

/** The caller saves the record. */
export function approvePlan(run: Run, approved: ApprovedPlan, by: string, dryRun = false): void {
  const { record } = run;
  const unverified = unverifiedCriteria(approved.plan);
  if (unverified.length > 0) {
    throw new ContextsError("unverified", `nothing verifies ${quoteAll(unverified)}, so the plan cannot be approved`, {
      hint: `in \`${planFileOf(run)}\`, give each a gate with a \`command\` or a \`worker\`, or the method \`manual_check\``,
    });
  }
  for (const repository of approved.repositories) projectAt(run.storage, repository);
  const hash = hashOfPlanDraft(approved);
  syncRecordWithPlan(record, approved.plan, readApprovedPlan(run)?.plan);
  markApproved(run, { by, at: nowIso(), hash, terms: dryRun ? "" : writeApprovedPlan(run, approved) });
}

export function denyPlan(run: Run, draft: PlanDraft, by: string): void {
  markDenied(run, { by, at: nowIso(), hash: hashOfPlanDraft(draft), terms: "" });
}

/** The plan waits again. One that has been worked on is denied instead, as a waiting run is taken to hold no work. */
export function withdrawApproval(run: Run, by: string): void {
  if (run.record.repositories.length > 0) denyPlan(run, readPlanDraft(run), by);
  else markWaiting(run);
}

/** The details of other kinds of need are a command's output or a list of files. */
function questionOf({ kind, reason, details = [] }: Need): string {
  return kind === "blocked" || kind === "proposal" ? [reason, ...details].join("\n") : firstLine(reason);
}

function addDecision({ record }: Run, decision: Omit<Decision, "at">): void {
  record.decisions = [...(record.decisions ?? []), { ...withoutSecretValues(decision), at: nowIso() }];
}

/** The need stays listed until the next `run` acts on the answer. */
export function decideNeed(run: Run, need: Need, { answer, by, text }: Pick<Decision, "answer" | "by" | "text">): void {
  const { id, worker } = need;
  addDecision(run, { need: id, by, answer, question: questionOf(need), text, worker, gate: need.gate });
  const gate = need.kind === "approval" && run.record.gates.find((one) => one.id === need.gate);
  if (gate && answer !== "answered") {
    Object.assign(gate, { status: answer === "approved" ? "passed" : "failed", evidence: `${answer} by ${by}` });
  }
}

/** Stores a text for the workers: as the answer to each need that takes no yes or no, or else as a note to the run. */
export function addNote(run: Run, by: string, text: string): void {
  const { id, status, approval, needsHuman } = run.record;
  if (status === "done" && approval?.hash === hashOfPlanDraft(readPlanDraft(run))) {
    throw new ContextsError("usage", `\`${id}\` is done, so no worker would read that`, {
      hint: `add a worker to \`${planFileOf(run)}\`, or plan further work as a new run`,
    });
  }
  const needs = needsHuman.filter((need) => !isQuestion(need));
  for (const need of needs) decideNeed(run, need, { answer: "answered", by, text });
  if (needs.length === 0) addDecision(run, { need: id, by, answer: "answered", text });
}
