/** What a plan must prove: the project's own checks, each reviewer's verdict, and each success criterion. */
import type { PlannedGate, PlannedWorker, Role } from "../../../schema/generated/plan.js";
import { getOrAdd } from "../../base/records.js";
import { nameAllocator, slugOf } from "../../base/words.js";
import { isReviewer } from "../records/roles.js";
import type { Unit } from "../workspace/units.js";

export type CriterionCheck = Omit<PlannedGate, "id">;

const VERDICTS: Partial<Record<Role, string>> = {
  integrator: "The parts of the change fit together",
  tester: "Tests prove the change",
  reviewer: "The review finds nothing that blocks the change",
};

/** One for each distinct command of a repository, with all of these units that have it. */
export function commandGatesFor(units: readonly Unit[]): (CriterionCheck & { command: string; units: string[] })[] {
  const checks = new Map<string, { command: string; units: string[] }>();
  for (const { id, repository, agent } of units) {
    for (const command of new Set(agent.checks)) {
      getOrAdd(checks, `${repository}\0${command}`, () => ({ command, units: [] })).units.push(id);
    }
  }
  return [...checks.values()].map((check) => ({
    criterion: `\`${check.command}\` passes`,
    verificationMethod: "unit_test",
    gateType: "blocking",
    ...check,
  }));
}

/** A criterion for the tester to decide, or else a reviewer. */
export function checkedByVerdict(criterion: string, workers: readonly PlannedWorker[]): CriterionCheck {
  const reviewer = workers.find(({ archetype }) => archetype === "tester") ?? workers.find(isReviewer);
  return { criterion, verificationMethod: "review", gateType: "blocking", worker: reviewer?.id };
}

export function gatesFor(
  units: readonly Unit[],
  workers: readonly PlannedWorker[],
  criteria: readonly CriterionCheck[],
): PlannedGate[] {
  const freeId = nameAllocator(workers.map(({ id }) => id));
  const name = (wanted: string, check: CriterionCheck): PlannedGate => ({ id: freeId(slugOf(wanted)), ...check });
  const isCovered = (check: CriterionCheck): boolean =>
    criteria.some(
      ({ command, units: ids, gateType }) =>
        gateType === "blocking" && command === check.command && check.units?.every((id) => ids?.includes(id)),
    );
  return [
    ...commandGatesFor(units).flatMap((check) =>
      isCovered(check) ? [] : name(check.units.length > 1 ? "check" : `check-${check.units[0]}`, check),
    ),
    ...workers
      .filter(isReviewer)
      .map((one) => name(`${one.id}-verdict`, checkedByVerdict(VERDICTS[one.archetype] as string, [one]))),
    ...criteria.map((check, index) => name(`criterion-${index + 1}`, check)),
  ];
}
