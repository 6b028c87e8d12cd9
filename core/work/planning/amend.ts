import type { Need, RunRecord } from "../../../schema/generated/run.js";
import { nameAllocator, slugOf } from "../../base/words.js";
import type { PlanDraft } from "../plan/plan-file.js";
import { isReviewer } from "../records/roles.js";
import type { Unit } from "../workspace/units.js";
import { commandGatesFor } from "./gates.js";

/** The plan with the workers that these questions propose. A unit that is new to it brings its checks, and is reviewed. */
export function withProposedWorkers(
  record: RunRecord,
  { plan, spec }: PlanDraft,
  needs: readonly Need[],
  all: readonly Unit[],
): PlanDraft {
  const freeId = nameAllocator([...record.workers, ...record.gates].map(({ id }) => id));
  const added = needs.flatMap(({ proposed }) => proposed ?? []).map((worker) => ({ ...worker, id: freeId(worker.id) }));
  const planned = new Set([...plan.workers, ...added].map(({ id }) => id));
  const isIn = (workers: typeof added, unit: Unit): boolean => workers.some(({ units }) => units.includes(unit.id));
  const fresh = all.filter((unit) => isIn(added, unit) && !isIn(plan.workers, unit));
  const workers = [
    ...plan.workers.map((one) =>
      isReviewer(one) ? { ...one, units: [...one.units, ...fresh.map(({ id }) => id)] } : one,
    ),
    ...added.map((one) => ({ ...one, dependsOn: one.dependsOn.filter((id) => planned.has(id)) })),
  ];
  const checks = commandGatesFor(fresh).map((gate) => ({ id: freeId(slugOf(`check-${gate.units[0]}`)), ...gate }));
  return { spec, plan: { ...plan, workers, gates: [...plan.gates, ...checks] } };
}
