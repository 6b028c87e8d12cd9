/** Checks finished work against the boundaries that were approved. */
import { changesBetween } from "../../contracts/check/changes.js";
import { checkChange } from "../../contracts/check/check-changes.js";
import type { Agent } from "../../contracts/policy/agents.js";
import { createWriteChecker } from "../../contracts/policy/check-write.js";
import { type ApprovedPlan, type ApprovedRepo, unitsOf } from "../plan/approved-plan.js";
import { changedOutputs } from "./changed-outputs.js";
import { type CommitRange, changedCommandScripts } from "./changed-scripts.js";

export interface BoundaryObjection {
  readonly path: string;
  /** The end of a sentence that starts with the path. */
  readonly reason: string;
  readonly owners: readonly string[];
}

export interface BoundaryResult {
  /** From the project's root. */
  readonly changed: readonly string[];
  readonly violations: readonly BoundaryObjection[];
  /** Inside the boundary, but for a person to allow. */
  readonly approvals: readonly BoundaryObjection[];
}

export const describeObjection = ({ path, reason }: BoundaryObjection): string => `\`${path}\` ${reason}`;

/** The agents that some units give in a repository. */
export function agentsIn(approved: ApprovedPlan, units: readonly string[], { id }: ApprovedRepo): Agent[] {
  const here = unitsOf(approved, units).filter(({ repository }) => repository === id);
  return [...new Map(here.map(({ agent }) => [agent.id, agent])).values()];
}

/** A change is allowed if one of `agents` may make it. With none, nothing is. */
export async function checkWorkBoundary(
  approved: ApprovedPlan,
  range: CommitRange,
  agents: readonly Agent[],
): Promise<BoundaryResult> {
  const { repository, checkout, from, to } = range;
  const changes = await changesBetween(checkout, from, to);
  const checker = repository.charter && createWriteChecker(repository.charter);
  const scripts = await changedCommandScripts(approved, range, changes);
  const changed = changes.map(({ path }) => path);
  const outputs = await changedOutputs(range, changed);
  const violations: BoundaryObjection[] = [];
  const approvals: BoundaryObjection[] = [];
  for (const change of changes) {
    const { path } = change;
    const verdicts = checker ? agents.map((agent) => checkChange(checker, agent, checkout.folder, change)) : [];
    const verdict = verdicts.find(({ allowed }) => allowed);
    const [locked] = verdict?.approvals ?? [];
    const ofOutput = outputs.get(path);
    if (!verdict) {
      const { reason = "was only to be read", owners = [] } = verdicts[0] ?? {};
      violations.push({ path, reason, owners });
    } else if (ofOutput) violations.push({ path, reason: ofOutput, owners: [] });
    else if (locked) approvals.push({ path, reason: locked.reason, owners: locked.owners });
    else if (scripts.has(path)) {
      approvals.push({ path, reason: "is a script that the run's own commands start", owners: verdict.owners });
    }
  }
  return { changed, violations, approvals };
}
