import path from "node:path";
import { pathBetween } from "../../base/paths.js";
import { slugOf } from "../../base/words.js";
import type { RunWorkspace } from "../workspace/workspace.js";
import { checkedByVerdict, gatesFor } from "./gates.js";
import { runIdOf } from "./run-id.js";
import type { ProposedPlan } from "./save-plan.js";
import { countedUnits, planSizeOf, requireAffectedUnits, risksIn } from "./sizing.js";
import type { Spec } from "./spec.js";
import { workersFor } from "./worker-graph.js";

/** The same spec and the same project always give the same plan. */
export function planFromSpec(workspace: RunWorkspace, spec: Spec): ProposedPlan {
  const { file, title, words, complexity, criteria } = spec;
  const counted = countedUnits(workspace);
  const affected = requireAffectedUnits(`\`${file}\``, words, counted);
  const size = planSizeOf(affected, risksIn(words, workspace), complexity);
  const units = affected.map(({ unit }) => unit);
  const workers = workersFor({ ...size, units }, counted);
  const checks = criteria.map((criterion) => checkedByVerdict(criterion, workers));
  const brief = criteria.length > 0 ? { goal: title, successCriteria: [...criteria] } : undefined;
  const gates = gatesFor(units, workers, checks);
  return {
    draft: { plan: { version: 1, title, route: "graph", ...size, brief, workers, gates }, spec: spec.text },
    id: spec.id ?? runIdOf(path.parse(spec.absolute).name) ?? (slugOf(spec.title) || "run"),
    isChosen: spec.id !== undefined,
    origin: pathBetween(workspace.storage.project.root, spec.absolute),
  };
}
