/** Has a planner agent turn a request in plain words into a plan. */
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import type { ContextResult } from "../../../schema/generated/output/context.js";
import { ContextsError } from "../../base/error.js";
import { slugOf } from "../../base/words.js";
import { contextMarkdown } from "../../contracts/context/markdown.js";
import type { PlanOptions } from "../execution/options.js";
import type { RunContext } from "../execution/run-context.js";
import { pinRunners } from "../plan/runner-scripts.js";
import { chooseRunner } from "../runners/choose.js";
import { readContextFiles } from "../workspace/context-files.js";
import { findRepo, PROJECT_REPO_ID, type RunWorkspace } from "../workspace/workspace.js";
import { planFromBrief } from "./from-brief.js";
import { draftBrief } from "./planner.js";
import { withPlannerWorktrees } from "./planner-worktrees.js";
import type { ProposedPlan } from "./save-plan.js";
import { countedUnits, unitsAffectedBy } from "./sizing.js";

const MOST_REPOSITORIES = 3;
const ID_LENGTH = 32;

interface RequestOptions extends PlanOptions, Pick<RunContext, "installContext"> {
  /** Selects the context that bears on the request, in the project at `root`. */
  selectContext(root: string): Promise<ContextResult>;
}

async function selectionAt(root: string, options: RequestOptions): Promise<string[]> {
  try {
    const { nodes, omitted, skills } = await options.selectContext(root);
    return [contextMarkdown(nodes, omitted, skills)];
  } catch (error) {
    if (error instanceof ContextsError && error.code === "no-lock") return [];
    throw error;
  }
}

/** The indexes, and what the project and the repositories that the request names have to say about it. */
async function contextFor(workspace: RunWorkspace, request: string, options: RequestOptions): Promise<string[]> {
  const { storage, indexes } = workspace;
  const named = unitsAffectedBy(request, countedUnits(workspace)).map(({ unit }) => unit.repository);
  const repositories = workspace.repositories
    .filter(({ id }) => id !== PROJECT_REPO_ID && named.includes(id))
    .slice(0, MOST_REPOSITORIES);
  const roots = [storage.project.root, ...repositories.flatMap((one) => findRepo(storage, one)?.root ?? [])];
  const selections = await Promise.all(roots.map((root) => selectionAt(root, options)));
  const files = readContextFiles(storage, [
    ...indexes.map((index) => path.relative(storage.project.root, index)),
    ...repositories.flatMap((one) => one.context),
  ]);
  return [...new Set([...files.map(({ text }) => text), ...selections.flat()])];
}

/** The planner's logs are deleted after `use`, unless the planner failed. `use` must copy those that it wants. */
export async function withRequestPlanned<T>(
  workspace: RunWorkspace,
  request: string,
  use: (proposed: ProposedPlan) => Promise<T>,
  options: RequestOptions,
): Promise<T> {
  const { ask, onProgress, signal = new AbortController().signal } = options;
  const { settings } = workspace;
  const units = countedUnits(workspace);
  const runner = chooseRunner(options.runner ?? settings.runner, pinRunners(workspace).runners, process.env);
  const context = await contextFor(workspace, request, options);
  const logs = fs.mkdtempSync(path.join(tmpdir(), "contexts-planner-"));
  let keepsLogs = false;
  try {
    const { drafted, usage } = await withPlannerWorktrees(workspace, options, (worktrees) =>
      draftBrief(workspace, { ...worktrees, request, units, context, runner, logs, signal, ask, onProgress }),
    );
    const plan = planFromBrief(workspace, request, drafted);
    return await use({
      id: slugOf(plan.title, ID_LENGTH) || "run",
      isChosen: false,
      draft: { plan, spec: `${request}\n` },
      planning: { usage, logs, runner: settings.runner === undefined ? runner.name : undefined },
    });
  } catch (error) {
    keepsLogs = error instanceof ContextsError && error.code === "no-answer";
    throw error;
  } finally {
    if (!keepsLogs) fs.rmSync(logs, { recursive: true, force: true });
  }
}
