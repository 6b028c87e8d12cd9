import type { Session } from "../base/session.js";
import { type Agent, findAgent, isReadOnlyAgent } from "../contracts/policy/agents.js";
import { openWritePolicy } from "../contracts/policy/cached-policy.js";
import { createWriteChecker, type WriteVerdict } from "../contracts/policy/check-write.js";
import { pathAliasesOf } from "../install/disk/path-aliases.js";
import { findProject, fromRoot } from "../install/disk/project.js";

export interface CheckPathsOptions extends Session {
  /** Files, from the working directory. They need not exist. */
  readonly paths: readonly string[];
  /** Without one, a path is allowed if any agent may write it. */
  readonly agent?: string;
}

export interface PathVerdict extends Pick<WriteVerdict, "allowed" | "reason" | "owners"> {
  /** From the project's root. */
  readonly path: string;
  readonly needsApproval: boolean;
  /** The agents that may write it, if none was named. */
  readonly writers?: readonly string[];
}

export interface CheckPathsResult {
  readonly verdicts: readonly PathVerdict[];
}

/** Whether a write to each path would be inside an agent's boundary. */
export async function checkPaths(options: CheckPathsOptions): Promise<CheckPathsResult> {
  const project = findProject(options);
  const writePolicy = await openWritePolicy(project, options);
  const checkWrite = createWriteChecker(writePolicy);
  const named = options.agent === undefined ? undefined : findAgent(writePolicy.agents, options.agent);

  /** A write through a link must be allowed both where it is named and where it lands. */
  function judgeWrite(agent: Agent, path: string, behind: readonly string[]): WriteVerdict {
    let verdict = checkWrite(agent, path);
    for (const place of behind) {
      if (!verdict.allowed) break;
      const there = checkWrite(agent, place);
      const approvals = [...verdict.approvals, ...there.approvals];
      verdict = { ...there, approvals, reason: `leads to \`${place}\`, which ${there.reason}` };
    }
    return verdict;
  }

  function verdictOn(typed: string): PathVerdict {
    const [path = ".", ...behind] = pathAliasesOf(project, typed).map((place) => fromRoot(project, place));
    const all = (named ? [named] : writePolicy.agents).map((agent) => ({ agent, ...judgeWrite(agent, path, behind) }));
    const writers = all.filter(({ allowed }) => allowed);
    const telling = writers[0] ?? all.find(({ agent }) => !isReadOnlyAgent(agent)) ?? all[0];
    const {
      allowed = false,
      reason = "is open to nobody: there are no agents",
      owners = [],
      approvals = [],
    } = telling ?? {};
    const verdict = { path, allowed, reason, owners, needsApproval: approvals.length > 0 };
    return named ? verdict : { ...verdict, writers: writers.map(({ agent }) => agent.id) };
  }
  return { verdicts: options.paths.map(verdictOn) };
}
