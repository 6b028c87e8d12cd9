import path from "node:path";
import type { PlannedGate } from "../../../schema/generated/plan.js";
import type { GateRecord } from "../../../schema/generated/run.js";
import { type CommandReport, lastLines, runApprovedCommand } from "../execution/run-command.js";
import { beginAttempt, type RunContext } from "../execution/run-context.js";
import { nowIso, saveRun } from "../records/run-record.js";
import {
  attemptWorktreesOf,
  type CommitsByRepo,
  createAttemptWorktrees,
  removeAttemptWorktrees,
  tipsAt,
} from "../worktrees/attempt-worktrees.js";

export interface CommandGate extends PlannedGate {
  readonly command: string;
  readonly units: string[];
}

export const hasCommand = (gate: PlannedGate): gate is CommandGate => gate.command !== undefined;

/**
 * Runs a gate's command on the run's merged work, or on the commits in `instead`. It gets a desk of its own, so what
 * passes is what git holds, and nothing that an agent has left lying about. The attempt is noted; the status is not.
 */
export async function runGate(
  runContext: RunContext,
  gate: CommandGate,
  state: GateRecord,
  instead: CommitsByRepo = new Map(),
): Promise<CommandReport> {
  const { run, approvedPlan } = runContext;
  const attempt = beginAttempt(state);
  saveRun(run);
  const attemptWorktrees = attemptWorktreesOf(run, approvedPlan, gate.units, attempt);
  try {
    await createAttemptWorktrees(
      runContext,
      attemptWorktrees,
      new Map([...(await tipsAt(run, attemptWorktrees)), ...instead]),
      attempt,
    );
    const report = await runApprovedCommand(
      runContext,
      gate.command,
      attemptWorktrees.cwd,
      path.join(run.folder, attempt.logs, "output.log"),
    );
    attempt.failure = report.passed ? undefined : [report.outcome, ...lastLines(report)].join("\n");
    return report;
  } finally {
    attempt.endedAt = nowIso();
    await removeAttemptWorktrees(attemptWorktrees, { discard: "everything" });
  }
}
