import type { SourceSummary } from "../../schema/generated/output/list.js";
import type { State } from "../../schema/generated/output/status.js";
import type { Finding, ItemSummary } from "../../schema/generated/output.js";
import type { Session } from "../base/session.js";
import { findProject, readManifest } from "../install/disk/project.js";
import { readProjectState } from "../install/disk/project-state.js";
import { chainSizes, measureFolders } from "../install/pipeline/chain-size.js";
import { driftByTarget, driftFindings, STATE_HINTS } from "../install/pipeline/drift.js";
import { listLock } from "../install/pipeline/list-lock.js";
import { CODEX_CHAIN_BYTES } from "../tools/codex.js";
import { statusIn } from "./status.js";

export interface TargetSummary {
  readonly target: string;
  readonly tag: string;
  /** That of its first link that is not `ok`. */
  readonly state: State;
  /** What an agent there gets, from the root down. */
  readonly chainBytes: number;
}

export interface TargetsResult {
  readonly sources: readonly SourceSummary[];
  readonly targets: readonly TargetSummary[];
  readonly items: readonly ItemSummary[];
  /** The manifest's, or else what Codex reads. */
  readonly budget: { readonly bytes: number; readonly of: "manifest" | "codex" };
  /** The way out of each state. */
  readonly hints: Readonly<Partial<Record<State, string>>>;
  /** Those of `status`, and one for each item that has drifted. */
  readonly findings: readonly Finding[];
}

/** The team's `list` and `status` in one row a target, with sizes. */
export async function targets(session: Session = {}): Promise<TargetsResult> {
  const project = findProject(session);
  const { lock } = readProjectState(project);
  const { sources, entries } = listLock(lock);
  const checked = await statusIn(project, session);
  const drift = driftByTarget(checked.entries);
  const declared = (await readManifest(project)).manifest?.budget;
  const chainOf = chainSizes((await measureFolders(project, lock)).sizeOf);
  return {
    sources,
    targets: entries.map(({ target, tag }) => ({
      target,
      tag,
      state: drift.get(target) ?? "ok",
      chainBytes: chainOf(target),
    })),
    items: checked.items,
    budget: declared === undefined ? { bytes: CODEX_CHAIN_BYTES, of: "codex" } : { bytes: declared, of: "manifest" },
    hints: STATE_HINTS,
    findings: [...driftFindings({ ...checked, entries: [] }), ...checked.findings],
  };
}
