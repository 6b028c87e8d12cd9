import type { ChangesResult } from "../../schema/generated/output/changes.js";
import type { Session } from "../base/session.js";
import { SETUP_TOOLS } from "../contracts/setup/detect-tools.js";
import { notOnPathFindings } from "../contracts/setup/on-path.js";
import { planSetup, type SetupOptions, wiringOf } from "../contracts/setup/plan-setup.js";
import type { SetupContext, Wiring } from "../contracts/setup/types.js";
import { inspect } from "../install/disk/inspect.js";
import { findProject } from "../install/disk/project.js";
import { execute } from "../install/pipeline/plan.js";

export type { SetupOptions };

/** Adds the hooks, the subagents, the skills and the MCP server to coding agents and git, or removes them. */
export async function setup(options: SetupOptions = {}): Promise<ChangesResult> {
  const project = findProject(options);
  const result = await execute(project, options, () => planSetup(project, options));
  return options.remove ? result : { ...result, findings: [...result.findings, ...notOnPathFindings()] };
}

/** Whether and how each tool is wired. It changes nothing and needs no network. */
export async function wiring(session: Pick<Session, "cwd"> = {}): Promise<Wiring[]> {
  const project = findProject(session);
  const context: SetupContext = { project, disk: inspect(project.root), goal: "add" };
  // In turn, so that the later tools find the subagents that the first one derived.
  const tools: Wiring[] = [];
  for (const tool of SETUP_TOOLS) tools.push(await wiringOf(context, tool));
  return tools;
}
