import type { Need, RunRecord } from "../../../schema/generated/run.js";
import { freeName, slugOf } from "../../base/words.js";
import type { PlanDraft } from "../plan/plan-file.js";
import { isReviewer } from "../records/roles.js";
import type { Unit } from "../workspace/units.js";
import { commandGatesFor } from "./gates.js";

/** The plan with the workers that these questions propose. A unit that is new to it brings its checks, and is judged. */
export function withProposedWorkers(
  record: RunRecord,
  draft: PlanDraft,
  needs: readonly Need[],
  all: readonly Unit[],
): PlanDraft {
  const { plan, spec } = draft;
  const taken = new Set([...record.workers, ...record.gates].map(({ id }) => id));
  function claim(wanted: string): string {
    const id = freeName(wanted, (other) => taken.has(other));
    taken.add(id);
    return id;
  }
  const added = needs.flatMap(({ proposed }) => proposed ?? []).map((worker) => ({ ...worker, id: claim(worker.id) }));
  const planned = new Set([...plan.workers, ...added].map(({ id }) => id));
  const isIn = (workers: typeof added, unit: Unit): boolean => workers.some(({ units }) => units.includes(unit.id));
  const fresh = all.filter((unit) => isIn(added, unit) && !isIn(plan.workers, unit));
  const workers = [
    ...plan.workers.map((one) =>
      isReviewer(one) ? { ...one, units: [...one.units, ...fresh.map(({ id }) => id)] } : one,
    ),
    ...added.map((one) => ({ ...one, dependsOn: one.dependsOn.filter((id) => planned.has(id)) })),
  ];
  const checks = commandGatesFor(fresh).map((check) => ({ id: claim(slugOf(`check-${check.units[0]}`)), ...check }));
  return { spec, plan: { ...plan, workers, gates: [...plan.gates, ...checks] } };
}
