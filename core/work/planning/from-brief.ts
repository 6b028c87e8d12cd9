/** A planner says what is wanted, where, and how it can be proved. The graph and the commands are not its to choose. */
import type { Plan, PlannedWorker } from "../../../schema/generated/plan.js";
import type { DraftedGate, DraftedShare } from "../../../schema/generated/planner-answer.js";
import { oneLine } from "../../base/one-line.js";
import { quoteAll } from "../../base/words.js";
import type { Unit } from "../workspace/units.js";
import type { RunWorkspace } from "../workspace/workspace.js";
import { type CriterionCheck, checkedByVerdict, commandGatesFor, gatesFor } from "./gates.js";
import type { BriefDraft } from "./interview.js";
import {
  type AffectedUnit,
  countedUnits,
  planSizeOf,
  requireAffectedUnits,
  risksIn,
  unitsAffectedBy,
} from "./sizing.js";
import { workersFor } from "./worker-graph.js";

const comparable = (criterion: string): string => oneLine(criterion).toLowerCase().replace(/\.$/, "");

/** Finds the units by id, or else by the names that a spec could use. */
export function unitsMatching({ id }: DraftedShare, counted: readonly Unit[]): Unit[] {
  const exact = counted.find((unit) => unit.id === id);
  return exact ? [exact] : unitsAffectedBy(id, counted).map(({ unit }) => unit);
}

/** With no gates at all a brief is like a spec, whose criteria a reviewer decides. Otherwise each needs a gate. */
function requestedGates({ brief: { successCriteria = [] }, gates = [] }: BriefDraft): DraftedGate[] {
  if (gates.length === 0) return successCriteria.map((criterion) => ({ criterion, verificationMethod: "review" }));
  const wordings = new Map(successCriteria.map((criterion) => [comparable(criterion), criterion]));
  const given = gates.map((gate) => ({
    ...gate,
    criterion: wordings.get(comparable(gate.criterion)) ?? gate.criterion,
  }));
  const bare = successCriteria.filter((criterion) => given.every((gate) => gate.criterion !== criterion));
  return [...given, ...bare.map((criterion) => ({ criterion }))];
}

const isReviewed = ({ verificationMethod, command }: DraftedGate): boolean =>
  verificationMethod === "review" && !command;

function checksOf(gate: DraftedGate, units: readonly Unit[], workers: readonly PlannedWorker[]): CriterionCheck[] {
  const { criterion, verificationMethod: method, gateType = "blocking", command } = gate;
  if (isReviewed(gate)) return [{ ...checkedByVerdict(criterion, workers), gateType }];
  const isTest = method === "unit_test" || method === "integration_test";
  const checks = commandGatesFor(units).filter((check) => (command ? check.command === command : isTest));
  const asked = { criterion, verificationMethod: method ?? "unit_test", gateType };
  return checks.length > 0 ? checks.map((check) => ({ ...check, ...asked })) : [asked];
}

function affectedUnitsOf({ units: shares = [] }: BriefDraft, words: string, counted: readonly Unit[]): AffectedUnit[] {
  const chosen = new Set(counted.length === 1 ? counted : shares.flatMap((share) => unitsMatching(share, counted)));
  if (chosen.size > 0) return counted.flatMap((unit) => (chosen.has(unit) ? { unit, words: [] } : []));
  return requireAffectedUnits("the request", words, counted);
}

export function planFromBrief(workspace: RunWorkspace, request: string, drafted: BriefDraft): Plan {
  const { brief, units: shares = [] } = drafted;
  const { goal, successCriteria = [], desiredArtifacts = [], risks = [], assumptions = [], inputs = [] } = brief;
  const counted = countedUnits(workspace);
  const wanted = [request, goal, ...successCriteria, ...desiredArtifacts].join(";\n");
  const affected = affectedUnitsOf(drafted, wanted, counted);
  const units = affected.map(({ unit }) => unit);
  const objectives = new Map(
    shares.flatMap(({ id, objective }) =>
      objective ? unitsMatching({ id }, counted).map((unit): [string, string] => [unit.id, objective]) : [],
    ),
  );
  const answers = inputs.flatMap(({ source, value = "" }) => (source === "user" ? value : []));
  const said = [wanted, ...risks, ...assumptions, ...answers, ...objectives.values()].join(";\n");
  const size = planSizeOf(affected, risksIn(said, workspace));

  const route = size.complexity === "simple" && drafted.route !== "graph" ? "task" : "graph";
  const requested = requestedGates(drafted);
  const reviewers = route === "graph" ? undefined : requested.some(isReviewed) ? (["reviewer"] as const) : [];
  const workers = workersFor({ ...size, units, objectives, reviewers }, counted);
  const checks = requested.flatMap((gate) => checksOf(gate, units, workers));
  const gates = gatesFor(units, workers, checks);

  const foreign = requested.flatMap(({ command }) =>
    command && gates.every((gate) => gate.command !== command) ? command : [],
  );
  const reasons = [...size.reasons];
  if (route === "task") reasons.push("one task is enough");
  else if (drafted.route === "task") reasons.push("the planner proposed one task, which only a simple plan can be");
  else if (size.complexity === "simple") reasons.push("the planner asked for more than one task");
  if (foreign.length > 0) reasons.push(`not taken, as no check of these units: ${quoteAll(new Set(foreign))}`);
  const title = oneLine(goal);
  return { version: 1, title, route, ...size, reasons, brief, workers, gates };
}
