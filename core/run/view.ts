/** A run as commands, the dashboard and the report show it. */
import fs from "node:fs";
import type { CommandView, RunView, WorkerView } from "../../schema/generated/output/run.js";
import type { GateRecord, WorkerRecord } from "../../schema/generated/run.js";
import { sha256 } from "../base/hash.js";
import type { Session } from "../base/session.js";
import { shellWord } from "../base/shell.js";
import { adoptPlan, isApprovalOutdated } from "./approval.js";
import { contractOf } from "./contracts.js";
import { deskFolderOf } from "./desk.js";
import { openNeeds } from "./engine/needs.js";
import { hashOfDraft, planFileOf, readDraft } from "./plan-file.js";
import { unverifiedCriteria } from "./plan-rules.js";
import { isLive, now, type Run } from "./records.js";
import { openSite } from "./site.js";
import { standingRecord } from "./standing-record.js";
import { deriveTerms, hashOfTerms, readTerms, repositoriesOf, type Terms } from "./terms.js";
import { addUsage, elapsedOf, standingUnder, timeOf, usageOf } from "./totals.js";

export function commandsOf({ plan, repositories, runners }: Terms): CommandView[] {
  return [
    ...repositories.flatMap(({ id, setup }): CommandView[] =>
      setup ? [{ use: "setup", name: id, command: setup }] : [],
    ),
    ...plan.gates.flatMap(({ id, command }): CommandView[] => (command ? [{ use: "gate", name: id, command }] : [])),
    ...Object.entries(runners).map(
      ([name, argv]): CommandView => ({ use: "runner", name, command: argv.map(shellWord).join(" ") }),
    ),
  ];
}

function viewWorker(run: Run, terms: Terms, worker: WorkerRecord, until: string): WorkerView {
  const { work, rounds: _, stale: __, ...shown } = worker;
  const [only, other] = repositoriesOf(terms, worker.units);
  const last = worker.attempts.at(-1);
  const desk = last && worker.status !== "done" ? deskFolderOf(run, last) : undefined;
  return {
    ...shown,
    repository: other ? null : (only?.id ?? null),
    // The largest part by far, and only JSON and the pages show it.
    get contract() {
      return contractOf(terms, worker);
    },
    elapsedMs: timeOf(worker.attempts, until),
    usage: addUsage(worker.attempts.map(({ usage }) => usage)),
    changed: work.flatMap(({ repository, changed = [] }) =>
      changed.map((file) => (other ? `${repository}/${file}` : file)),
    ),
    desk: desk && fs.existsSync(desk) ? desk : undefined,
  };
}

/** Covers the terms, and what the open proposals would add to them. */
export function hashOfView({ record }: Run, terms: Terms): string {
  const added = openNeeds(record).flatMap(({ additions }) => additions?.hash ?? []);
  return added.length > 0 ? sha256([hashOfTerms(terms), ...added].join()) : hashOfTerms(terms);
}

/** `terms` are the approved ones, or else what an approval would now seal. */
export function viewRun(run: Run, terms: Terms): RunView {
  const { plan } = terms;
  const hash = hashOfDraft(terms);
  const record = standingRecord(run);
  adoptPlan(record, plan, run.record.approval?.hash === hash ? plan : readTerms(run)?.plan);
  const { id, kind, title, origin, approval, repositories, decisions = [], runner, createdAt, updatedAt } = record;
  const status = standingUnder(run, hash);
  const until = status === "running" ? now() : updatedAt;
  const states = new Map(record.gates.map((state) => [state.id, state]));
  return {
    id,
    kind,
    title,
    status,
    origin,
    item: record.item,
    route: plan.route,
    complexity: plan.complexity,
    reasons: plan.reasons ?? [],
    risks: plan.risks ?? [],
    brief: plan.brief,
    hash: hashOfView(run, terms),
    approval: approval && status !== "waiting" ? { by: approval.by, at: approval.at } : undefined,
    planFile: planFileOf(run),
    folder: run.folder,
    workers: record.workers.map((worker) => viewWorker(run, terms, worker, until)),
    gates: plan.gates.map((gate) => {
      const { rounds: _, stale: __, ...state } = states.get(gate.id) as GateRecord;
      return { ...gate, ...state };
    }),
    commands: commandsOf(terms),
    unverified: unverifiedCriteria(plan),
    repositories,
    needsHuman: openNeeds(record),
    decisions,
    runner,
    createdAt,
    updatedAt,
    elapsedMs: elapsedOf(record, status),
    usage: usageOf(record),
  };
}

/** The terms that hold, or would if the plan were approved as it stands. */
export async function currentTerms(run: Run, session: Session): Promise<Terms> {
  const isSettled = run.record.status === "shipped" || (run.record.status === "running" && isLive(run));
  const sealed = isSettled ? readTerms(run) : undefined;
  if (sealed) return sealed;
  const draft = readDraft(run);
  const isApproved = run.record.approval?.hash === hashOfDraft(draft) && !isApprovalOutdated(run);
  return (isApproved ? readTerms(run) : undefined) ?? deriveTerms(await openSite(run.home, session), draft, session);
}
