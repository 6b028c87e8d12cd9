/** What `setup` does for each tool, and which files it must set aside or leave alone. */

import type { Finding } from "../../../schema/generated/output.js";
import { ContextsError } from "../../base/error.js";
import type { Session } from "../../base/session.js";
import { type Backup, type Body, backupPath, bodyAt, type Change, write } from "../../install/disk/changes.js";
import type { Project } from "../../install/disk/project.js";
import { readProjectState } from "../../install/disk/project-state.js";
import { trackedFiles } from "../../sources/git/checkout.js";
import { planVendor } from "./detect-tools.js";
import { findHooksFolder, planGitHooks } from "./git-hooks.js";
import { subagentsOf } from "./subagents.js";
import type { SetupContext, SetupFilePlan, Tool } from "./types.js";

export const isPrivateProject = (project: Project): boolean =>
  readProjectState(project).lock.settings.commit === "none";

/** What to do, and what was left undone. */
export interface ToolPlan {
  readonly plans: readonly SetupFilePlan[];
  readonly findings: readonly Finding[];
}

/** Whether the whole file is ours, and not just a share of it. */
const isGenerated = ({ parts }: SetupFilePlan): boolean =>
  parts.some(({ role }) => role === "subagent" || role === "skill");
const isEdited = (plan: SetupFilePlan): boolean =>
  isGenerated(plan) && plan.parts.some(({ state }) => state === "modified");

/** People make a skill their own, and no contract rests on its text, so an edit there stops nothing. */
export const isEditedSkill = (plan: SetupFilePlan): boolean =>
  isEdited(plan) && plan.parts.some(({ role }) => role === "skill");

function warning(code: string, path: string | undefined, message: string, hint: string): Finding {
  return { code, severity: "warning", path, message, hint };
}

function skipped(path: string | undefined, message: string, hint: string): ToolPlan {
  return { plans: [], findings: [warning("setup-skipped", path, message, hint)] };
}

async function planGit(setupContext: SetupContext, isAsked: boolean): Promise<ToolPlan> {
  const { project, goal } = setupContext;
  const folder = project.checkout && (await findHooksFolder(project, project.checkout));
  if (!project.checkout || !folder) {
    if (goal === "remove") return { plans: [], findings: [] };
    const [message, hint] = project.checkout
      ? ["`core.hooksPath` turns git's hooks off", "unset it, then run `contexts setup git`"]
      : ["the project is not in a git repository", "run `git init` first"];
    if (isAsked) throw new ContextsError("usage", message, { hint });
    return skipped(undefined, message, hint);
  }
  const plans = await planGitHooks(setupContext, project.checkout, folder);
  if (isAsked || !folder.isShared || plans.every(({ changes }) => changes.length === 0)) return { plans, findings: [] };
  const message = `other repositories may share the git hooks in \`${folder.path}\`, so they stay as they are`;
  return skipped(folder.path, message, `run \`contexts setup git${goal === "add" ? "" : " --remove"}\``);
}

/** All but the skills, which vendors share. `isAsked`: the tool was named, and not just detected. */
export async function planTool(
  setupContext: SetupContext,
  tool: Tool,
  session: Session,
  isAsked: boolean,
): Promise<ToolPlan> {
  if (tool === "git") return planGit(setupContext, isAsked);
  const plans =
    setupContext.goal === "remove"
      ? await planVendor(setupContext, tool, false, [])
      : await planVendor(
          setupContext,
          tool,
          isPrivateProject(setupContext.project),
          await subagentsOf(setupContext.project, session),
        );
  return { plans, findings: [] };
}

/** The backups of the edited files, and the changes that make them. It refuses without `force`. */
export function planBackups(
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

export function keptSkillFinding({ path }: SetupFilePlan): Finding {
  const message = `\`${path}\` has text of your own, so it stays as it is`;
  return warning("setup-kept", path, message, "`--force` sets it aside as a `.bak`");
}

export function keptFindings(plan: SetupFilePlan): Finding[] {
  return (isGenerated(plan) ? [] : plan.parts).flatMap(({ path, role, state }) => {
    if (state !== "modified") return [];
    const message = `\`${path}\` has a \`${role}\` entry of your own, which stays as it is`;
    return warning("setup-kept", path, message, "delete it by hand if you no longer want it");
  });
}

/** Under `commit: none` a settings file that git tracks is left alone, as our entry in it would be committed. */
export async function findTrackedSettings(
  { checkout }: Project,
  plans: readonly SetupFilePlan[],
): Promise<SetupFilePlan[]> {
  const tracked = new Set(checkout ? await trackedFiles(checkout) : []);
  return plans.filter((plan) => tracked.has(plan.path) && !isGenerated(plan));
}

export function trackedSettingsFinding({ path }: SetupFilePlan): Finding {
  const message = `git tracks \`${path}\`, so it is left alone under \`commit: none\``;
  return warning("setup-skipped", path, message, "put the entry in your user settings");
}
