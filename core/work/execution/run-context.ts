import type { Attempt } from "../../../schema/generated/run.js";
import type { Session } from "../../base/session.js";
import type { Environment } from "../../sources/git/run.js";
import type { ApprovedPlan } from "../plan/approved-plan.js";
import { nowIso, type Run } from "../records/run-record.js";
import type { Runner } from "../runners/choose.js";

/** The state that one process holds while it executes a run. */
export interface RunContext {
  readonly run: Run;
  readonly approvedPlan: ApprovedPlan;
  readonly session: Session;
  /** Ends every agent and command. */
  readonly signal: AbortSignal;
  /** All that agents and commands get of the environment. */
  readonly env: Environment;
  /** Fails if there is none, so it is asked for only when an agent is needed. */
  runner(): Runner;
  /** Installs context in a worktree. Both arguments are root folders of the project. */
  installContext(project: string, worktree: string): Promise<void>;
}

export function reportProgress({ session }: { readonly session: Session }, message: string): void {
  session.onProgress?.({ kind: "step", message });
}

/** Records the start of a worker's or a gate's next attempt. Its logs and its worktrees are named after it. */
export function beginAttempt({ id, attempts }: { id: string; attempts: Attempt[] }): Attempt {
  const attempt = { startedAt: nowIso(), logs: `logs/${id}.${attempts.length + 1}` };
  attempts.push(attempt);
  return attempt;
}
