import type { ChangesResult } from "../../schema/generated/output/changes.js";
import { toContextsError } from "../base/error.js";
import { chainTo, isWithin, parentOf, pathFault } from "../base/paths.js";
import type { Session } from "../base/session.js";
import { detectTools, SETUP_TOOLS } from "../contracts/setup/detect-tools.js";
import { notOnPathFindings } from "../contracts/setup/on-path.js";
import { originalsFolder } from "../contracts/setup/plan-patches.js";
import {
  findTrackedSettings,
  isEditedSkill,
  isPrivateProject,
  keptFindings,
  keptSkillFinding,
  planBackups,
  planTool,
  type ToolPlan,
  trackedSettingsFinding,
} from "../contracts/setup/plan-tools.js";
import type { SetupContext, Tool, Wiring } from "../contracts/setup/types.js";
import { apply } from "../install/disk/apply.js";
import { inOrder } from "../install/disk/changes.js";
import { inspect } from "../install/disk/inspect.js";
import { refuseUnhideable } from "../install/disk/privacy.js";
import { findProject, type Project } from "../install/disk/project.js";
import { execute } from "../install/pipeline/execute.js";
import { type ChangeOptions, type InstallPlan, NO_CHANGES } from "../install/pipeline/plan.js";
import { readExcluded, writeExcluded } from "../sources/git/exclude.js";

export interface SetupOptions extends ChangeOptions {
  /** Default: those that the project shows signs of, or all. */
  readonly tools?: readonly Tool[];
  readonly remove?: boolean;
  /** The language that the skills answer in. It holds until it is given again; `default` takes it out. */
  readonly lang?: string;
}

const OWN_FOLDER =
  /(?:^|\/)(?:\.(?:agents|claude|codex|gemini|cursor)|contexts)(?:\/|$)|(?:^|\/)contexts-[\w-]+$|\.before-contexts$/;

/** The folders that `setup` may have made for a file, which go once they are empty. A skill's is the third down. */
function foldersMadeFor(path: string): string[] {
  return chainTo(parentOf(path))
    .slice(-3)
    .filter((folder) => OWN_FOLDER.test(folder));
}

async function skillsFor(
  setupContext: SetupContext,
  tools: readonly Tool[],
  { lang, force }: SetupOptions,
): Promise<ToolPlan> {
  const vendors = tools.filter((tool) => tool !== "git");
  if (vendors.length === 0 && lang === undefined) return { plans: [], findings: [] };
  const { planSkills } = await import("../contracts/setup/skills/plan.js");
  const all = planSkills(setupContext, vendors, lang);
  const kept = force ? [] : all.filter(isEditedSkill);
  return { plans: all.filter((plan) => !kept.includes(plan)), findings: kept.map(keptSkillFinding) };
}

export async function planSetup(project: Project, options: SetupOptions): Promise<InstallPlan> {
  const { root, checkout } = project;
  const setupContext: SetupContext = { project, disk: inspect(root), goal: options.remove ? "remove" : "add" };
  const named = [...new Set(options.tools)];
  const tools = named.length > 0 ? named : options.remove ? SETUP_TOOLS : detectTools(project);
  const isPrivate = !options.remove && isPrivateProject(project);
  const outcomes: ToolPlan[] = [];
  for (const tool of tools) outcomes.push(await planTool(setupContext, tool, options, named.length > 0));
  const skills = await skillsFor(setupContext, tools, options);
  outcomes.push(skills);
  const all = outcomes.flatMap((outcome) => outcome.plans);
  const skipped = isPrivate ? await findTrackedSettings(project, all) : [];
  const plans = all.filter((plan) => !skipped.includes(plan));

  const [backups, kept] = planBackups(setupContext, plans, options.force);
  const changes = inOrder([...kept, ...plans.flatMap((plan) => plan.changes)]);
  const shown = changes.filter(({ path }) => !isWithin(originalsFolder(project), path));
  const deleted = changes.flatMap(({ path, body }) => (body ? [] : path));
  const excluded = checkout ? readExcluded(checkout) : [];
  // A removal may have no lock to ask, and still writes the skills that other agents keep.
  const hasPrivateSkills = options.remove && skills.plans.some(({ path }) => excluded.includes(path));
  const hidden = [
    ...(hasPrivateSkills ? skills.plans.map(({ path }) => path) : []),
    ...(isPrivate ? [...plans, ...shown].map(({ path }) => path) : []),
    ...backups.flatMap(({ path, backup }) => (excluded.includes(path) ? backup : [])),
  ].filter((path) => !pathFault(path) && !deleted.includes(path));
  await refuseUnhideable(project, hidden);

  const result: ChangesResult = {
    ...NO_CHANGES,
    applied: false,
    changes: shown.map(({ action, path, body }) => ({ action, kind: body?.kind ?? "file", path })),
    backups,
    findings: [
      ...outcomes.flatMap((outcome) => outcome.findings),
      ...skipped.filter((plan) => plan.changes.length > 0).map(trackedSettingsFinding),
      ...plans.flatMap(keptFindings),
    ],
  };
  async function carryOut(): Promise<void> {
    if (checkout) await writeExcluded(checkout, [...excluded, ...hidden]);
    if (changes.length === 0) return;
    const ownFolders = deleted.flatMap(foldersMadeFor);
    await apply(setupContext.disk, { changes, ownFolders });
    const touched = new Set(options.remove ? shown.map(({ path }) => path) : deleted);
    if (checkout) await writeExcluded(checkout, [...excluded.filter((path) => !touched.has(path)), ...hidden]);
  }
  return { result, isEmpty: shown.length === 0, carryOut };
}

/** Wires the hooks, the subagents, the skills and the MCP server into coding agents and git, or takes them out again. */
export async function setup(options: SetupOptions = {}): Promise<ChangesResult> {
  const project = findProject(options);
  const result = await execute(project, options, () => planSetup(project, options));
  return options.remove ? result : { ...result, findings: [...result.findings, ...notOnPathFindings()] };
}

/** Whether and how each tool is wired. It changes nothing and needs no network. */
export async function wiring(session: Pick<Session, "cwd"> = {}): Promise<Wiring[]> {
  const project = findProject(session);
  const setupContext: SetupContext = { project, disk: inspect(project.root), goal: "add" };
  async function wiringOf(tool: Tool): Promise<Wiring> {
    try {
      const { plans } = await planTool(setupContext, tool, { offline: true }, true);
      const own = plans.flatMap((plan) => plan.parts);
      if (own.every(({ state }) => state === "missing")) return { tool, wired: "no", parts: own };
      const skills =
        tool === "git" ? [] : (await import("../contracts/setup/skills/plan.js")).skillParts(setupContext, tool);
      const parts = [...own, ...skills];
      return { tool, wired: parts.every(({ state }) => state === "ok") ? "yes" : "partly", parts };
    } catch (error) {
      return { tool, wired: "no", parts: [], problem: toContextsError(error).message };
    }
  }
  // In turn, so that the later tools find the subagents that the first one derived.
  const tools: Wiring[] = [];
  for (const tool of SETUP_TOOLS) tools.push(await wiringOf(tool));
  return tools;
}
