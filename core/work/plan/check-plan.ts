/** What a plan must be, whether it was derived, drafted by an agent or edited by hand. */
import type { Plan, PlannedGate, PlannedWorker } from "../../../schema/generated/plan.js";
import { type Problem, rejectProblems } from "../../base/error.js";
import type { KeyPath } from "../../base/key-path.js";
import { suggest } from "../../base/suggest.js";
import { quoteAll } from "../../base/words.js";
import { isReviewer, PLANNABLE_ROLES } from "../records/roles.js";
import type { Unit } from "../workspace/units.js";
import type { PlanDraft } from "./plan-file.js";

type Report = (keys: KeyPath, message: string, hint?: string) => void;
type Units = ReadonlyMap<string, Unit>;

export const isManualGate = ({ verificationMethod, command, worker }: PlannedGate): boolean =>
  !command && !worker && (verificationMethod === "approval" || verificationMethod === "manual_check");

/** The ids along a cycle, the first of them also last. */
export function findCycle(workers: readonly Pick<PlannedWorker, "id" | "dependsOn">[]): string[] | undefined {
  const waitsFor = new Map(workers.map(({ id, dependsOn }) => [id, dependsOn]));
  const acyclic = new Set<string>();
  const trail: string[] = [];
  function visit(id: string): boolean {
    if (acyclic.has(id)) return false;
    const isAgain = trail.includes(id);
    trail.push(id);
    if (isAgain || waitsFor.get(id)?.some(visit)) return true;
    acyclic.add(trail.pop() as string);
    return false;
  }
  return workers.some(({ id }) => visit(id)) ? trail.slice(trail.indexOf(trail.at(-1) as string)) : undefined;
}

/** The blocking criteria that no command, verdict or person decides. With any, a plan cannot be approved. */
export function unverifiedCriteria({ brief, gates }: Plan): string[] {
  const undecided = gates.filter(
    (one) => one.gateType === "blocking" && !one.command && !one.worker && !isManualGate(one),
  );
  const ungated = brief?.successCriteria?.filter((one) => !gates.some(({ criterion }) => criterion === one)) ?? [];
  return [...undecided.map(({ criterion }) => criterion), ...ungated];
}

function checkNames(names: readonly string[], known: ReadonlyMap<string, unknown>, noun: string, report: Report): void {
  for (const name of names.filter((one) => !known.has(one))) {
    report([], `there is no ${noun} \`${name}\``, suggest(name, known.keys()) ?? `use ${quoteAll(known.keys())}`);
  }
}

function checkCommand({ command, units: names = [], worker }: PlannedGate, units: Units, report: Report): void {
  const named = names.flatMap((name) => units.get(name) ?? []);
  const offered = named.flatMap(({ agent }) => agent.checks);
  if (worker) report([], "a gate has either a `command` or a `worker`", "keep one");
  else if (new Set(named.map(({ repository }) => repository)).size !== 1) {
    report([], "a gate with a `command` needs `units`, all in one repository", "name those that it checks");
  } else if (!offered.includes(command as string)) {
    const hint = offered.length > 0 ? `they have ${quoteAll(offered)}` : "add it to the manifest first";
    report(["command"], `\`${command}\` is no \`test\` or check of ${quoteAll(names)}, so it will not be run`, hint);
  }
}

export function checkPlan({ plan, locate }: PlanDraft, all: readonly Unit[]): void {
  const problems: Problem[] = [];
  const under =
    (...above: KeyPath): Report =>
    (keys, message, hint) =>
      void problems.push({ ...(locate?.([...above, ...keys]) ?? { file: "the plan" }), message, hint });
  const units = new Map(all.map((unit) => [unit.id, unit]));
  const workers = new Map(plan.workers.map((worker) => [worker.id, worker]));

  const seen = new Set<string>();
  for (const list of ["workers", "gates"] as const) {
    for (const [index, { id, units: names = [] }] of plan[list].entries()) {
      if (seen.has(id)) under(list, index)(["id"], `the id \`${id}\` is used twice`, "rename one");
      seen.add(id);
      checkNames(names, units, "unit", under(list, index, "units"));
    }
  }
  for (const [index, { archetype, dependsOn }] of plan.workers.entries()) {
    checkNames(dependsOn, workers, "worker", under("workers", index, "dependsOn"));
    if (PLANNABLE_ROLES.includes(archetype)) continue;
    under("workers", index)(["archetype"], `only the engine sends a ${archetype}`, `use ${quoteAll(PLANNABLE_ROLES)}`);
  }
  const cycle = findCycle(plan.workers);
  if (cycle) under("workers")([], `workers wait for each other: ${cycle.join(" -> ")}`, "drop one `dependsOn`");

  const reviewers = new Map([...workers].filter(([, worker]) => isReviewer(worker)));
  for (const [index, gate] of plan.gates.entries()) {
    if (gate.command !== undefined) checkCommand(gate, units, under("gates", index));
    else if (gate.worker !== undefined) {
      checkNames([gate.worker], reviewers, "integrator, tester or reviewer", under("gates", index, "worker"));
    }
  }
  rejectProblems("invalid-plan", problems);
}
