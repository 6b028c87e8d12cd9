import type { Session } from "../base/session.js";
import { findAgent } from "../contracts/policy/agents.js";
import { openWritePolicy } from "../contracts/policy/cached-policy.js";
import { type PathVerdict, pathVerdicts } from "../contracts/policy/writers.js";
import { pathAliasesOf } from "../install/disk/path-aliases.js";
import { findProject, fromRoot } from "../install/disk/project.js";

export interface CheckPathsOptions extends Session {
  /** Files, from the working directory. They need not exist. */
  readonly paths: readonly string[];
  /** Without one, a path is allowed if any agent may write it. */
  readonly agent?: string;
}

export type { PathVerdict };

export interface CheckPathsResult {
  readonly verdicts: readonly PathVerdict[];
}

/** Whether a write to each path would be inside an agent's boundary. */
export async function checkPaths(options: CheckPathsOptions): Promise<CheckPathsResult> {
  const project = findProject(options);
  const writePolicy = await openWritePolicy(project, options);
  const named = options.agent === undefined ? undefined : findAgent(writePolicy.agents, options.agent);
  const aliases = options.paths.map((typed) => pathAliasesOf(project, typed).map((alias) => fromRoot(project, alias)));
  return { verdicts: pathVerdicts(writePolicy, aliases, named) };
}
