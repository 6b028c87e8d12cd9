/** Who works on a plan, and in what order. */
import type { Plan, PlannedWorker, Role } from "../../../schema/generated/plan.js";
import { ContextsError } from "../../base/error.js";
import { nameAllocator, quoteAll, slugOf } from "../../base/words.js";
import { findCycle } from "../plan/check-plan.js";
import type { Unit } from "../workspace/units.js";

export interface WorkerGraphInput extends Pick<Plan, "complexity"> {
  readonly units: readonly Unit[];
  readonly risks: readonly string[];
  /** The reviewers, in place of those that the complexity asks for. */
  readonly reviewers?: readonly Role[];
  /** Each unit's share of the work, by its id. */
  readonly objectives?: ReadonlyMap<string, string>;
}

const ADVERSARY = "adversarial-reviewer";

/** The nearest of `touched` that a unit depends on, also by way of units that have no work. */
function prerequisitesOf(unit: Unit, touched: ReadonlySet<string>, all: ReadonlyMap<string, Unit>): string[] {
  const reached = new Set(unit.dependsOn);
  for (const id of reached) if (!touched.has(id)) for (const next of all.get(id)?.dependsOn ?? []) reached.add(next);
  return [...reached].filter((id) => touched.has(id) && id !== unit.id);
}

function implementerForEach(input: WorkerGraphInput, all: readonly Unit[], reserved: string[]): PlannedWorker[] {
  const { units, objectives } = input;
  const freeId = nameAllocator(reserved);
  const byId = new Map(all.map((unit) => [unit.id, unit]));
  const touched = new Set(units.map(({ id }) => id));
  const order = units.map((unit) => ({ id: unit.id, dependsOn: prerequisitesOf(unit, touched, byId) }));
  const cycle = findCycle(order);
  if (cycle) {
    throw new ContextsError("invalid-plan", `a cycle of dependencies lets no work start: ${cycle.join(" -> ")}`, {
      hint: `drop one \`${units[0]?.kind === "repository" ? "dependsOn" : "requires"}\` among them`,
    });
  }
  const names = new Map(units.map(({ id }) => [id, freeId(slugOf(id) || "implementer")]));
  return order.map(({ id, dependsOn }) => ({
    id: names.get(id) as string,
    archetype: "implementer",
    units: [id],
    dependsOn: dependsOn.map((other) => names.get(other) as string),
    objective:
      objectives?.get(id) ?? (units.length > 1 ? `Make the part of the change that lies in \`${id}\`.` : undefined),
  }));
}

function adversaryObjective(risks: readonly string[]): string {
  const focus = risks.length > 0 ? `, above all where it bears on ${quoteAll(risks, risks.length)}` : "";
  return `Assume that the change is wrong, and look for the input or the order of events that breaks it${focus}.`;
}

/** `all` are the project's units, through which dependencies lead. */
export function workersFor(input: WorkerGraphInput, all: readonly Unit[]): PlannedWorker[] {
  const { complexity, risks, objectives } = input;
  const units = input.units.map(({ id }) => id);
  const reviewers = input.reviewers ?? (complexity === "simple" ? ["reviewer"] : ["integrator", "tester"]);
  const workers: PlannedWorker[] = [];
  if (complexity === "simple" && units.length > 1) {
    const objective = units.flatMap((id) => objectives?.get(id) ?? []).join("\n") || undefined;
    workers.push({ id: "implementer", archetype: "implementer", units, dependsOn: [], objective });
  } else workers.push(...implementerForEach(input, all, [...reviewers, ADVERSARY]));

  let dependsOn = workers.map(({ id }) => id);
  for (const archetype of reviewers) {
    workers.push({ id: archetype, archetype, units, dependsOn });
    dependsOn = [archetype];
  }
  if (complexity === "complex" || risks.length > 0) {
    workers.push({ id: ADVERSARY, archetype: "reviewer", units, dependsOn, objective: adversaryObjective(risks) });
  }
  return workers;
}
