/** Which agents may write a path. */
import type { WhyResult } from "../../../schema/generated/output/why.js";
import { type Agent, isReadOnlyAgent } from "./agents.js";
import { createWriteChecker, type WriteChecker, type WriteVerdict } from "./check-write.js";
import type { WritePolicy } from "./write-policy.js";

export interface PathVerdict extends Pick<WriteVerdict, "allowed" | "reason" | "owners"> {
  /** From the project's root. */
  readonly path: string;
  readonly needsApproval: boolean;
  /** The agents that may write it, if none was named. */
  readonly writers?: readonly string[];
}

const NO_AGENTS = { allowed: false, reason: "is open to nobody: there are no agents", owners: [], approvals: [] };

/** A write through a link must be allowed both where it is named and where it lands. */
function checkAliases(checkWrite: WriteChecker, agent: Agent, path: string, aliases: readonly string[]): WriteVerdict {
  let verdict = checkWrite(agent, path);
  for (const alias of aliases) {
    if (!verdict.allowed) break;
    const there = checkWrite(agent, alias);
    const approvals = [...verdict.approvals, ...there.approvals];
    verdict = { ...there, approvals, reason: `leads to \`${alias}\`, which ${there.reason}` };
  }
  return verdict;
}

/** Each of `files` is a path, followed by the paths that it leads to through links. */
export function pathVerdicts(policy: WritePolicy, files: readonly string[][], named?: Agent): PathVerdict[] {
  const checkWrite = createWriteChecker(policy);
  const agents = named ? [named] : policy.agents;
  return files.map(([path = ".", ...aliases]) => {
    const all = agents.map((agent) => ({ agent, ...checkAliases(checkWrite, agent, path, aliases) }));
    const writers = all.filter(({ allowed }) => allowed);
    const shown = writers[0] ?? all.find(({ agent }) => !isReadOnlyAgent(agent)) ?? all[0];
    const { allowed, reason, owners, approvals } = shown ?? NO_AGENTS;
    const verdict = { path, allowed, reason, owners, needsApproval: approvals.length > 0 };
    return named ? verdict : { ...verdict, writers: writers.map(({ agent }) => agent.id) };
  });
}

export function writersAt(policy: WritePolicy, path: string): Pick<WhyResult, "writers" | "writeReason"> {
  const checkWrite = createWriteChecker(policy);
  const verdicts = policy.agents.map((agent) => ({ agent, ...checkWrite(agent, path) }));
  const writers = verdicts.flatMap(({ agent, allowed, reason, approvals }) =>
    allowed ? { agent: agent.id, reason, needsApproval: approvals.length > 0 } : [],
  );
  const refusal = verdicts.find(({ agent, allowed }) => !allowed && !isReadOnlyAgent(agent) && agent.deny.length === 0);
  return { writers, writeReason: refusal?.reason };
}
