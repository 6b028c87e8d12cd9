import type { SourceSummary } from "../../../schema/generated/output/list.js";
import type { State } from "../../../schema/generated/output/status.js";
import type { Finding } from "../../../schema/generated/output.js";
import { type Session, withPool } from "../../base/session.js";
import { type FleetResult, runInRepos, whereInstalled } from "../../install/fleet/run-in-repos.js";
import { findWorkspace } from "../../install/fleet/workspace.js";
import { driftByTarget, isClean } from "../../install/pipeline/drift.js";
import { list } from "../list.js";
import { status } from "../status.js";

export interface Standing {
  readonly sources: readonly SourceSummary[];
  readonly targets: number;
  /** How many targets and items are in each state of drift. */
  readonly drift: Readonly<Partial<Record<State, number>>>;
  readonly errors: readonly Finding[];
}

/** Each repo's versions and drift. */
export async function standings(given: Session = {}): Promise<FleetResult<Standing>> {
  const session = withPool(given);
  const { members } = await findWorkspace(session);
  const step = whereInstalled<Standing>("gate", async ({ folder }) => {
    const there = { ...session, cwd: folder };
    const [checked, { sources, entries }] = [await status(there), await list(there)];
    const drift: Partial<Record<State, number>> = {};
    for (const state of [...driftByTarget(checked.entries).values(), ...checked.items.map((item) => item.state)]) {
      if (state !== "ok" && state !== "held") drift[state] = (drift[state] ?? 0) + 1;
    }
    const errors = checked.findings.filter(({ severity }) => severity === "error");
    return { ok: isClean(checked), result: { sources, targets: entries.length, drift, errors } };
  });
  return { projects: await runInRepos(members, { ...session, atOnce: 1 }, step) };
}
