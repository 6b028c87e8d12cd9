/** A plan from a request in plain words, by way of a planner. */
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { ContextsError } from "../../base/error.js";
import type { Session } from "../../base/session.js";
import { slugOf } from "../../base/words.js";
import type { Proposed } from "../../run/planning/filing.js";
import { planFromBrief } from "../../run/planning/from-brief.js";
import { draftBrief } from "../../run/planning/planner.js";
import { countedUnits, touchedBy } from "../../run/planning/sizing.js";
import { inStudy } from "../../run/planning/study.js";
import { readPointers } from "../../run/pointers.js";
import { chooseRunner } from "../../run/runners/choose.js";
import { pinRunners } from "../../run/scripts.js";
import { findRepo, ITSELF, type Site } from "../../run/site.js";
import { contextMarkdown } from "../../select/markdown.js";
import { context } from "../context.js";
import { furnish } from "./shift.js";
import type { PlanOptions } from "./work-options.js";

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
async function contextFor(site: Site, request: string, session: Session): Promise<string[]> {
  const named = touchedBy(request, countedUnits(site)).map(({ unit }) => unit.repository);
  const repositories = site.repositories
    .filter(({ id }) => id !== ITSELF && named.includes(id))
    .slice(0, MOST_REPOSITORIES);
  const roots = [site.home.project.root, ...repositories.flatMap((one) => findRepo(site.home, one)?.root ?? [])];
  const selections = await Promise.all(roots.map((root) => selectionAt(root, request, session)));
  const pointed = readPointers(site.home, [
    ...site.indexes.map((index) => path.relative(site.home.project.root, index)),
    ...repositories.flatMap((one) => one.context),
  ]);
  return [...new Set([...pointed.map(({ text }) => text), ...selections.flat()])];
}

/** The logs outlast `use` only if the planner has failed, so `use` copies them if it wants them. */
export async function withRequestPlanned<T>(
  site: Site,
  request: string,
  options: PlanOptions,
  use: (proposed: Proposed) => Promise<T>,
): Promise<T> {
  const { ask, onProgress, signal = new AbortController().signal } = options;
  const units = countedUnits(site);
  const runner = chooseRunner(options.runner ?? site.settings.runner, pinRunners(site).runners, process.env);
  const texts = await contextFor(site, request, options);
  const logs = fs.mkdtempSync(path.join(tmpdir(), "contexts-planner-"));
  let keepsLogs = false;
  try {
    const { drafted, usage } = await inStudy(
      site,
      { furnish: (...roots) => furnish(options, ...roots), onProgress },
      (study) => draftBrief(site, { ...study, request, units, context: texts, runner, logs, signal, ask, onProgress }),
    );
    const plan = planFromBrief(site, request, drafted);
    return await use({
      id: slugOf(plan.title, ID_LENGTH) || "run",
      isChosen: false,
      draft: { plan, spec: `${request}\n` },
      planning: { usage, logs, runner: site.settings.runner === undefined ? runner.name : undefined },
    });
  } catch (error) {
    keepsLogs = error instanceof ContextsError && error.code === "no-answer";
    throw error;
  } finally {
    if (!keepsLogs) fs.rmSync(logs, { recursive: true, force: true });
  }
}
