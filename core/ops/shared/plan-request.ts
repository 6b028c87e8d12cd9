/** A plan from a request in plain words, by way of a planner. */
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { ContextsError } from "../../base/error.js";
import type { Session } from "../../base/session.js";
import { slugOf } from "../../base/words.js";
import { contextMarkdown } from "../../contracts/context/markdown.js";
import { installContext } from "../../work/execution/install-context.js";
import type { PlanOptions } from "../../work/execution/options.js";
import { pinRunners } from "../../work/plan/runner-scripts.js";
import { planFromBrief } from "../../work/planning/from-brief.js";
import { draftBrief } from "../../work/planning/planner.js";
import { withPlannerWorktrees } from "../../work/planning/planner-worktrees.js";
import type { ProposedPlan } from "../../work/planning/save-plan.js";
import { countedUnits, unitsAffectedBy } from "../../work/planning/sizing.js";
import { chooseRunner } from "../../work/runners/choose.js";
import { readContextFiles } from "../../work/workspace/context-files.js";
import { findRepo, PROJECT_REPO_ID, type RunWorkspace } from "../../work/workspace/workspace.js";
import { context } from "../context.js";
import { install } from "../install.js";

const MOST_REPOSITORIES = 3;
const ID_LENGTH = 32;

async function selectionAt(cwd: string, query: string, { offline, onProgress }: Session): Promise<string[]> {
  try {
    const { nodes, omitted } = await context({ cwd, query, offline, onProgress });
    return [contextMarkdown(nodes, omitted)];
  } catch (error) {
    if (error instanceof ContextsError && error.code === "no-lock") return [];
    throw error;
  }
}

/** The indexes, and what the project and the repositories that the request names have to say about it. */
async function contextFor(runWorkspace: RunWorkspace, request: string, session: Session): Promise<string[]> {
  const named = unitsAffectedBy(request, countedUnits(runWorkspace)).map(({ unit }) => unit.repository);
  const repositories = runWorkspace.repositories
    .filter(({ id }) => id !== PROJECT_REPO_ID && named.includes(id))
    .slice(0, MOST_REPOSITORIES);
  const roots = [
    runWorkspace.storage.project.root,
    ...repositories.flatMap((one) => findRepo(runWorkspace.storage, one)?.root ?? []),
  ];
  const selections = await Promise.all(roots.map((root) => selectionAt(root, request, session)));
  const pointed = readContextFiles(runWorkspace.storage, [
    ...runWorkspace.indexes.map((index) => path.relative(runWorkspace.storage.project.root, index)),
    ...repositories.flatMap((one) => one.context),
  ]);
  return [...new Set([...pointed.map(({ text }) => text), ...selections.flat()])];
}

/** The logs outlast `use` only if the planner has failed, so `use` copies them if it wants them. */
export async function withRequestPlanned<T>(
  runWorkspace: RunWorkspace,
  request: string,
  options: PlanOptions,
  use: (proposed: ProposedPlan) => Promise<T>,
): Promise<T> {
  const { ask, onProgress, signal = new AbortController().signal } = options;
  const units = countedUnits(runWorkspace);
  const runner = chooseRunner(
    options.runner ?? runWorkspace.settings.runner,
    pinRunners(runWorkspace).runners,
    process.env,
  );
  const texts = await contextFor(runWorkspace, request, options);
  const logs = fs.mkdtempSync(path.join(tmpdir(), "contexts-planner-"));
  let keepsLogs = false;
  try {
    const { drafted, usage } = await withPlannerWorktrees(
      runWorkspace,
      { installContext: (...roots) => installContext({ ...options, install }, ...roots), onProgress },
      (plannerWorktrees) =>
        draftBrief(runWorkspace, {
          ...plannerWorktrees,
          request,
          units,
          context: texts,
          runner,
          logs,
          signal,
          ask,
          onProgress,
        }),
    );
    const plan = planFromBrief(runWorkspace, request, drafted);
    return await use({
      id: slugOf(plan.title, ID_LENGTH) || "run",
      isChosen: false,
      draft: { plan, spec: `${request}\n` },
      planning: { usage, logs, runner: runWorkspace.settings.runner === undefined ? runner.name : undefined },
    });
  } catch (error) {
    keepsLogs = error instanceof ContextsError && error.code === "no-answer";
    throw error;
  } finally {
    if (!keepsLogs) fs.rmSync(logs, { recursive: true, force: true });
  }
}
