/** Holds finished work to the boundaries that were approved. */
import type { Agent } from "../contract/agents.js";
import { changesBetween } from "../contract/check/changes.js";
import { verdictOn } from "../contract/check/rulings.js";
import { createJudge } from "../contract/judge.js";
import type { Checkout } from "../git/checkout.js";
import { changedStartedScripts } from "./started/changed.js";
import { type SealedRepo, type Terms, unitsOf } from "./terms.js";

export interface Objection {
  readonly path: string;
  /** The end of a sentence that starts with the path. */
  readonly reason: string;
  readonly owners: readonly string[];
}

export interface Ruling {
  /** From the project's root. */
  readonly changed: readonly string[];
  readonly violations: readonly Objection[];
  /** Inside the boundary, but for a person to allow. */
  readonly approvals: readonly Objection[];
}

export interface Span {
  readonly repository: SealedRepo;
  readonly checkout: Checkout;
  /** Commits or trees. */
  readonly from: string;
  readonly to: string;
}

export const describeObjection = ({ path, reason }: Objection): string => `\`${path}\` ${reason}`;

/** The agents that some units give in a repository. */
export function agentsIn(terms: Terms, units: readonly string[], { id }: SealedRepo): Agent[] {
  const here = unitsOf(terms, units).filter(({ repository }) => repository === id);
  return [...new Map(here.map(({ agent }) => [agent.id, agent])).values()];
}

/** A change is allowed if one of `agents` may make it. With none, nothing is. */
export async function ruleOnWork(terms: Terms, span: Span, agents: readonly Agent[]): Promise<Ruling> {
  const { repository, checkout, from, to } = span;
  const changes = await changesBetween(checkout, from, to);
  const judge = repository.charter && createJudge(repository.charter);
  const scripts = await changedStartedScripts(terms, span, changes);
  const violations: Objection[] = [];
  const approvals: Objection[] = [];
  for (const change of changes) {
    const { path } = change;
    const verdicts = judge ? agents.map((agent) => verdictOn(judge, agent, checkout.folder, change)) : [];
    const verdict = verdicts.find(({ allowed }) => allowed);
    const [locked] = verdict?.approvals ?? [];
    if (!verdict) {
      const { reason = "was only to be read", owners = [] } = verdicts[0] ?? {};
      violations.push({ path, reason, owners });
    } else if (locked) approvals.push({ path, reason: locked.reason, owners: locked.owners });
    else if (scripts.has(path)) {
      approvals.push({ path, reason: "is a script that the run's own commands start", owners: verdict.owners });
    }
  }
  return { changed: changes.map(({ path }) => path), violations, approvals };
}
