import type { SourceSummary } from "../../../schema/generated/output/list.js";
import type { State } from "../../../schema/generated/output/status.js";
import type { Finding } from "../../../schema/generated/output.js";
import { type Session, withPool } from "../../base/session.js";
import { findProject } from "../../install/disk/project.js";
import { readProjectState } from "../../install/disk/project-state.js";
import { type FleetResult, runInRepos, whereTeamInstalled } from "../../install/fleet/run-in-repos.js";
import { findWorkspace } from "../../install/fleet/workspace.js";
import { driftByTarget, isClean } from "../../install/pipeline/drift.js";
import { listLock } from "../../install/pipeline/list-lock.js";
import { statusIn } from "../status.js";

export interface Standing {
  readonly sources: readonly SourceSummary[];
  readonly targets: number;
  /** How many targets and items are in each state of drift. */
  readonly drift: Readonly<Partial<Record<State, number>>>;
  readonly errors: readonly Finding[];
}

/** Each repo's versions and drift, as the team has them. */
export async function standings(given: Session = {}): Promise<FleetResult<Standing>> {
  const session = withPool(given);
  const { members } = await findWorkspace(session);
  const step = whereTeamInstalled<Standing>("gate", async ({ folder }) => {
    const project = findProject({ cwd: folder });
    const checked = await statusIn(project, session);
    const { sources, entries } = listLock(readProjectState(project).lock);
    const drift: Partial<Record<State, number>> = {};
    for (const state of [...driftByTarget(checked.entries).values(), ...checked.items.map((item) => item.state)]) {
      if (state !== "ok" && state !== "held") drift[state] = (drift[state] ?? 0) + 1;
    }
    const errors = checked.findings.filter(({ severity }) => severity === "error");
    return { ok: isClean(checked), result: { sources, targets: entries.length, drift, errors } };
  });
  return { projects: await runInRepos(members, { ...session, atOnce: 1 }, step) };
}
