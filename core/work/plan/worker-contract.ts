/** A worker's contract: those of its units, joined, and narrowed to its role. */
import type { Contract, Gate } from "../../../schema/generated/output/contract.js";
import type { PlannedGate, PlannedWorker } from "../../../schema/generated/plan.js";
import { sha256 } from "../../base/hash.js";
import { isWriter } from "../records/roles.js";
import { type ApprovedPlan, type ApprovedUnit, repositoriesOf, unitsOf } from "./approved-plan.js";

export type Assignment = Pick<PlannedWorker, "id" | "archetype" | "units" | "objective">;

const distinct = <T>(all: readonly T[]): T[] => [
  ...new Map(all.map((one) => [typeof one === "string" ? one : JSON.stringify(one), one])).values(),
];

function contractGateOf({ criterion, verificationMethod, gateType, command }: PlannedGate): Gate {
  return { criterion, verificationMethod, gateType, command };
}

function gatesOf({ plan }: ApprovedPlan, worker: Assignment, units: readonly ApprovedUnit[]): Gate[] {
  const own = new Set(worker.units);
  const planned = plan.gates.filter((gate) => !gate.units || gate.units.some((unit) => own.has(unit)));
  return [
    { criterion: "Every change is inside the write boundary", verificationMethod: "trace", gateType: "blocking" },
    ...planned.map(contractGateOf),
    ...units.flatMap(({ contract }) => contract.gates.filter((gate) => gate.verificationMethod === "approval")),
  ];
}

export function workerContractOf(approved: ApprovedPlan, worker: Assignment): Contract {
  const units = unitsOf(approved, worker.units);
  const repositories = repositoriesOf(approved, worker.units);
  const [{ contract: first }] = units as [ApprovedUnit];
  // An agent's units share one contract.
  const sources = [...new Map(units.map((unit) => [unit.contract, unit])).values()];
  const gather = <T>(pick: (contract: Contract) => readonly T[]): T[] =>
    distinct(sources.flatMap(({ contract }) => pick(contract)));

  /** A worker on several repositories runs in the folder above their worktrees. */
  function relocate({ repository }: ApprovedUnit, pattern: string): string {
    if (repositories.length === 1) return pattern;
    const [, not, rest = ""] = /^(!?)(.*)$/.exec(pattern) as RegExpExecArray;
    const name = repositories.find(({ id }) => id === repository)?.name;
    return `${not}${name}/${rest === "**" || /\/./.test(rest) ? rest.replace(/^\//, "") : `**/${rest}`}`;
  }
  const patterns = (side: "allow" | "deny" | "withApproval"): string[] =>
    distinct(sources.flatMap((unit) => unit.contract.writeBoundary[side]?.map((glob) => relocate(unit, glob)) ?? []));
  const allow = isWriter(worker) ? patterns("allow") : [];
  const withApproval = isWriter(worker) ? patterns("withApproval") : [];
  const skills = gather((contract) => contract.skills ?? []);
  const allowed = new Set(allow);
  const note = isWriter(worker) ? first.writeBoundary.note : `A ${worker.archetype} only reads.`;

  const { hash: _, ...rest } = {
    ...first,
    agentId: units.length === 1 ? first.agentId : worker.id,
    archetype: worker.archetype,
    objective: worker.objective ?? approved.plan.title,
    owners: gather(({ owners }) => owners),
    requires: gather(({ requires }) => requires),
    read: gather(({ read }) => read),
    mayDiscover: gather(({ mayDiscover }) => mayDiscover),
    skills: skills.length > 0 ? skills : undefined,
    mustNotAssume: gather(({ mustNotAssume }) => mustNotAssume),
    writeBoundary: {
      allow,
      // What is closed to one of its units may be open to another.
      deny: patterns("deny").filter((pattern) => !allowed.has(pattern)),
      withApproval: withApproval.length > 0 ? withApproval : undefined,
      note: allow.length === 0 || first.writeBoundary.allow.length > 0 ? note : undefined,
    },
    gates: distinct(gatesOf(approved, worker, sources)),
    limits: { ...first.limits, maxFiles: approved.settings.maxFilesPerWorker },
  };
  return { ...rest, hash: sha256(JSON.stringify(rest)) };
}

/** The text that the contract says to read. */
export function contractTextsOf(approved: ApprovedPlan, { units }: Assignment): string[] {
  return [...new Set(unitsOf(approved, units).flatMap(({ texts }) => texts))];
}
