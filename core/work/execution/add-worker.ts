/** Workers that join a run after it was planned. */
import type { PlannedWorker } from "../../../schema/generated/plan.js";
import type { WorkerRecord } from "../../../schema/generated/run.js";
import { freeName } from "../../base/words.js";
import type { ApprovedPlan } from "../plan/approved-plan.js";
import type { RunContext } from "./run-context.js";

export function freeWorkerId({ run: { record } }: RunContext, wanted: string): string {
  return freeName(wanted, (id) => [...record.workers, ...record.gates].some((other) => other.id === id));
}

export function addWorker(context: RunContext, planned: PlannedWorker, parent: string): WorkerRecord {
  const id = freeWorkerId(context, planned.id);
  const worker: WorkerRecord = { ...planned, id, parent, status: "pending", attempts: [], work: [] };
  context.run.record.workers.push(worker);
  return worker;
}

/** The plan's units that an agent means by a name: one unit, or all those of a repository. */
export function unitsNamed({ units, repositories }: ApprovedPlan, name: string): string[] {
  if (units.some(({ id }) => id === name)) return [name];
  const meant = repositories.find((repository) => repository.id === name || repository.name === name);
  return units.flatMap(({ id, repository }) => (repository === meant?.id ? id : []));
}
