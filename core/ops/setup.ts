import type { ChangesResult } from "../../schema/generated/output/changes.js";
import type { Session } from "../base/session.js";
import { notOnPathFindings } from "../contracts/setup/on-path.js";
import { planSetup } from "../contracts/setup/plan-setup.js";
import { SETUP_TOOLS, type SetupOptions } from "../contracts/setup/request.js";
import type { Wiring } from "../contracts/setup/types.js";
import { wiringOf } from "../contracts/setup/wiring.js";
import { findProject } from "../install/disk/project.js";
import { execute } from "../install/pipeline/execute.js";
import { inProject } from "../install/pipeline/in-project.js";

export type { SetupOptions };

/** Adds the hooks, the subagents, the skills and the MCP server to coding agents and git, or removes them. */
export async function setup(options: SetupOptions = {}): Promise<ChangesResult> {
  const result = await inProject({ ...options, ifOvertaken: options.remove ? "ignore" : "refuse" }, (project) =>
    execute(project, options, () => planSetup(project, options)),
  );
  return options.remove ? result : { ...result, findings: [...result.findings, ...notOnPathFindings()] };
}

/** Whether and how each tool is wired. It changes nothing and needs no network. */
export async function wiring(session: Pick<Session, "cwd"> = {}): Promise<Wiring[]> {
  const project = findProject(session);
  // In turn, so that the later tools find the subagents that the first one derived.
  const tools: Wiring[] = [];
  for (const tool of SETUP_TOOLS) tools.push(await wiringOf(project, tool));
  return tools;
}
