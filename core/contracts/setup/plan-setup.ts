/** Plans what `setup` changes for each tool, and which files it must back up or leave alone. */
import type { ChangesResult } from "../../../schema/generated/output/changes.js";
import type { Finding } from "../../../schema/generated/output.js";
import { ContextsError, toContextsError } from "../../base/error.js";
import { chainTo, isWithin, parentOf, pathFault } from "../../base/paths.js";
import type { Session } from "../../base/session.js";
import { apply } from "../../install/disk/apply.js";
import { type Backup, type Body, backupPath, bodyAt, type Change, inOrder, write } from "../../install/disk/changes.js";
import { inspect } from "../../install/disk/inspect.js";
import { refuseUnhideable } from "../../install/disk/privacy.js";
import type { Project } from "../../install/disk/project.js";
import { readProjectState } from "../../install/disk/project-state.js";
import { type ChangeOptions, type InstallPlan, NO_CHANGES } from "../../install/pipeline/plan.js";
import { trackedFiles } from "../../sources/git/checkout.js";
import { readExcluded, writeExcluded } from "../../sources/git/exclude.js";
import { detectTools, planVendor, SETUP_TOOLS } from "./detect-tools.js";
import { findHooksFolder, planGitHooks } from "./git-hooks.js";
import { originalsFolder } from "./plan-patches.js";
import { subagentsOf } from "./subagents.js";
import type { SetupContext, SetupFilePlan, Tool, Wiring } from "./types.js";

export interface SetupOptions extends ChangeOptions {
  /** Default: those that the project shows signs of, or all. */
  readonly tools?: readonly Tool[];
  readonly remove?: boolean;
  /** The language that the skills answer in. It holds until it is given again; `default` takes it out. */
  readonly lang?: string;
}

const isPrivateProject = (project: Project): boolean => readProjectState(project).lock.settings.commit === "none";

/** What to do, and what was left undone. */
interface ToolPlan {
  readonly plans: readonly SetupFilePlan[];
  readonly findings: readonly Finding[];
}

/** Whether the whole file is ours, and not just a part of it. */
const isGenerated = ({ parts }: SetupFilePlan): boolean =>
  parts.some(({ role }) => role === "subagent" || role === "skill");
const isEdited = (plan: SetupFilePlan): boolean =>
  isGenerated(plan) && plan.parts.some(({ state }) => state === "modified");

/** People make a skill their own, and no contract rests on its text, so an edit there stops nothing. */
const isEditedSkill = (plan: SetupFilePlan): boolean =>
  isEdited(plan) && plan.parts.some(({ role }) => role === "skill");

function warning(code: string, path: string | undefined, message: string, hint: string): Finding {
  return { code, severity: "warning", path, message, hint };
}

function skippedPlan(path: string | undefined, message: string, hint: string): ToolPlan {
  return { plans: [], findings: [warning("setup-skipped", path, message, hint)] };
}

async function planGit(context: SetupContext, isAsked: boolean): Promise<ToolPlan> {
  const { project, goal } = context;
  const folder = project.checkout && (await findHooksFolder(project, project.checkout));
  if (!project.checkout || !folder) {
    if (goal === "remove") return { plans: [], findings: [] };
    const [message, hint] = project.checkout
      ? ["`core.hooksPath` turns git's hooks off", "unset it, then run `contexts setup git`"]
      : ["the project is not in a git repository", "run `git init` first"];
    if (isAsked) throw new ContextsError("usage", message, { hint });
    return skippedPlan(undefined, message, hint);
  }
  const plans = await planGitHooks(context, project.checkout, folder);
  if (isAsked || !folder.isShared || plans.every(({ changes }) => changes.length === 0)) return { plans, findings: [] };
  const message = `other repositories may share the git hooks in \`${folder.path}\`, so they stay as they are`;
  return skippedPlan(folder.path, message, `run \`contexts setup git${goal === "add" ? "" : " --remove"}\``);
}

/** All but the skills, which vendors share. `isAsked`: the tool was named, and not just detected. */
async function planTool(context: SetupContext, tool: Tool, session: Session, isAsked: boolean): Promise<ToolPlan> {
  if (tool === "git") return planGit(context, isAsked);
  const plans =
    context.goal === "remove"
      ? await planVendor(context, tool, false, [])
      : await planVendor(context, tool, isPrivateProject(context.project), await subagentsOf(context.project, session));
  return { plans, findings: [] };
}

/** The backups of the edited files, and the changes that make them. It refuses without `force`. */
function planBackups(
  { disk }: SetupContext,
  plans: readonly SetupFilePlan[],
  force: boolean | undefined,
): [Backup[], Change[]] {
  const edited = plans.filter(isEdited);
  if (edited.length > 0 && !force) {
    throw new ContextsError(
      "edited",
      edited.map(({ path }) => `\`${path}\` has text that \`setup\` did not write`).join("\n"),
      {
        hint: "move the text to `agents` in the manifest or to a subagent of your own; `--force` sets the file aside as a `.bak`",
      },
    );
  }
  const backups = edited.map(({ path }) => ({ path, backup: backupPath(disk, path, path) }));
  return [backups, backups.map(({ path, backup }) => write(disk, "keep", backup, bodyAt(disk, path) as Body))];
}

function keptSkillFinding({ path }: SetupFilePlan): Finding {
  const message = `\`${path}\` has text of your own, so it stays as it is`;
  return warning("setup-kept", path, message, "`--force` sets it aside as a `.bak`");
}

function keptFindings(plan: SetupFilePlan): Finding[] {
  return (isGenerated(plan) ? [] : plan.parts).flatMap(({ path, role, state }) => {
    if (state !== "modified") return [];
    const message = `\`${path}\` has a \`${role}\` entry of your own, which stays as it is`;
    return warning("setup-kept", path, message, "delete it by hand if you no longer want it");
  });
}

/** Under `commit: none` a settings file that git tracks is left alone, as our entry in it would be committed. */
async function findTrackedSettings({ checkout }: Project, plans: readonly SetupFilePlan[]): Promise<SetupFilePlan[]> {
  const tracked = new Set(checkout ? await trackedFiles(checkout) : []);
  return plans.filter((plan) => tracked.has(plan.path) && !isGenerated(plan));
}

function trackedSettingsFinding({ path }: SetupFilePlan): Finding {
  const message = `git tracks \`${path}\`, so it is left alone under \`commit: none\``;
  return warning("setup-skipped", path, message, "put the entry in your user settings");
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
  context: SetupContext,
  tools: readonly Tool[],
  { lang, force }: SetupOptions,
): Promise<ToolPlan> {
  const vendors = tools.filter((tool) => tool !== "git");
  if (vendors.length === 0 && lang === undefined) return { plans: [], findings: [] };
  const { planSkills } = await import("./skills/plan.js");
  const all = planSkills(context, vendors, lang);
  const kept = force ? [] : all.filter(isEditedSkill);
  return { plans: all.filter((plan) => !kept.includes(plan)), findings: kept.map(keptSkillFinding) };
}

export async function planSetup(project: Project, options: SetupOptions): Promise<InstallPlan> {
  const { root, checkout } = project;
  const context: SetupContext = { project, disk: inspect(root), goal: options.remove ? "remove" : "add" };
  const named = [...new Set(options.tools)];
  const tools = named.length > 0 ? named : options.remove ? SETUP_TOOLS : detectTools(project);
  const isPrivate = !options.remove && isPrivateProject(project);
  const outcomes: ToolPlan[] = [];
  for (const tool of tools) outcomes.push(await planTool(context, tool, options, named.length > 0));
  const skills = await skillsFor(context, tools, options);
  outcomes.push(skills);
  const all = outcomes.flatMap((outcome) => outcome.plans);
  const skipped = isPrivate ? await findTrackedSettings(project, all) : [];
  const plans = all.filter((plan) => !skipped.includes(plan));

  const [backups, kept] = planBackups(context, plans, options.force);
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
    await apply(context.disk, { changes, ownFolders, beforeFirstRename: async () => {} });
    const touched = new Set(options.remove ? shown.map(({ path }) => path) : deleted);
    if (checkout) await writeExcluded(checkout, [...excluded.filter((path) => !touched.has(path)), ...hidden]);
  }
  return { result, carryOut };
}

export async function wiringOf(context: SetupContext, tool: Tool): Promise<Wiring> {
  try {
    const { plans } = await planTool(context, tool, { offline: true }, true);
    const own = plans.flatMap((plan) => plan.parts);
    if (own.every(({ state }) => state === "missing")) return { tool, wired: "no", parts: own };
    const skills = tool === "git" ? [] : (await import("./skills/plan.js")).skillParts(context, tool);
    const parts = [...own, ...skills];
    return { tool, wired: parts.every(({ state }) => state === "ok") ? "yes" : "partly", parts };
  } catch (error) {
    return { tool, wired: "no", parts: [], problem: toContextsError(error).message };
  }
}
