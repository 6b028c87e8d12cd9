import type { SourceSummary } from "../../../schema/generated/output/list.js";
import type { State, StatusResult } from "../../../schema/generated/output/status.js";
import type { Finding } from "../../../schema/generated/output.js";
import { type Session, withPool } from "../../base/session.js";
import { findProject } from "../../install/disk/project.js";
import { readProjectState } from "../../install/disk/project-state.js";
import { type FleetResult, runInRepos, whereTeamInstalled } from "../../install/fleet/run-in-repos.js";
import { findWorkspace } from "../../install/fleet/workspace.js";
import { driftByTarget, isClean, STATE_HINTS } from "../../install/pipeline/drift.js";
import { listLock } from "../../install/pipeline/list-lock.js";
import { fetchUrlOf } from "../../sources/open.js";
import { statusIn } from "../status.js";
import { compareVersions, type SourceVersion } from "./versions.js";

export interface Standing<Source = SourceVersion> {
  readonly sources: readonly Source[];
  /** The first target that has drifted. */
  readonly driftedTarget?: string;
  readonly targets: number;
  /** How many targets and items are in each state of drift. */
  readonly drift: Readonly<Partial<Record<State, number>>>;
  readonly errors: readonly Finding[];
}

/** Each repo's versions and drift, as the team has them. */
export async function standings(given: Session = {}): Promise<FleetResult<Standing>> {
  const session = withPool(given);
  const { members } = await findWorkspace(session);
  const step = whereTeamInstalled<Standing<SourceSummary>>("gate", async ({ folder }) => {
    const project = findProject({ cwd: folder });
    const checked = await statusIn(project, session);
    const { sources: listed, entries } = listLock(readProjectState(project).lock);
    // The store knows a repository by its full address, and so do repos that spell it differently.
    const sources = listed.map((source) => ({ ...source, url: fetchUrlOf(project.root, source.url) }));
    const drift: Partial<Record<State, number>> = {};
    const drifted = driftByTarget(checked.entries);
    const driftedTarget = entries.find(({ target }) => drifted.has(target))?.target;
    for (const state of [...drifted.values(), ...checked.items.map((item) => item.state)]) {
      if (state !== "ok" && state !== "held") drift[state] = (drift[state] ?? 0) + 1;
    }
    const errors = checked.findings.filter(({ severity }) => severity === "error");
    return { ok: isClean(checked), result: { sources, targets: entries.length, drift, driftedTarget, errors } };
  });
  const repos = await runInRepos(members, { ...session, atOnce: 1 }, step);
  const versionOf = await compareVersions(repos.flatMap(({ result }) => result?.sources ?? []));
  return {
    projects: repos.map(({ result, ...repo }) => ({
      ...repo,
      result: result && { ...result, sources: result.sources.map(versionOf) },
    })),
  };
}

export interface UpstreamAnswer {
  readonly path: string;
  readonly state: "stale" | "up to date" | "failed" | "unknown";
  readonly message?: string;
}

/** What `status -r --remote` found upstream for each repo. Local drift hides whether a file is stale too. */
export function upstreamAnswers(repos: FleetResult<StatusResult>["projects"]): UpstreamAnswer[] {
  return repos.flatMap(({ path, result, error }): UpstreamAnswer | [] => {
    if (error) return { path, state: "failed", message: error.message };
    if (!result) return [];
    const states = [...result.entries, ...result.items].map(({ state }) => state);
    if (states.includes("stale") || result.findings.some(({ code }) => code === "stale")) {
      return { path, state: "stale", message: STATE_HINTS.stale };
    }
    if (isClean(result)) return { path, state: "up to date" };
    return { path, state: "unknown", message: "nothing newer for the files that have not drifted" };
  });
}
