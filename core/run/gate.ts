import path from "node:path";
import type { PlannedGate } from "../../schema/generated/plan.js";
import type { GateRecord } from "../../schema/generated/run.js";
import { type CommandReport, lastLines, runCommand } from "./command.js";
import { type Commits, clearDesk, deskOf, setUpDesk, tipsAt } from "./desk.js";
import { now, saveRun } from "./records.js";
import { beginAttempt, type Shift } from "./shift.js";

export interface CommandGate extends PlannedGate {
  readonly command: string;
  readonly units: string[];
}

export const hasCommand = (gate: PlannedGate): gate is CommandGate => gate.command !== undefined;

/**
 * Runs a gate's command on the run's merged work, or on the commits in `instead`. It gets a desk of its own, so what
 * passes is what git holds, and nothing that an agent has left lying about. The attempt is noted; the status is not.
 */
export async function tryGate(
  shift: Shift,
  gate: CommandGate,
  state: GateRecord,
  instead: Commits = new Map(),
): Promise<CommandReport> {
  const { run, terms } = shift;
  const attempt = beginAttempt(state);
  saveRun(run);
  const desk = deskOf(run, terms, gate.units, attempt);
  try {
    await setUpDesk(shift, desk, new Map([...(await tipsAt(run, desk)), ...instead]), attempt);
    const report = await runCommand(shift, gate.command, desk.cwd, path.join(run.folder, attempt.logs, "output.log"));
    attempt.failure = report.passed ? undefined : [report.outcome, ...lastLines(report)].join("\n");
    return report;
  } finally {
    attempt.endedAt = now();
    await clearDesk(desk, { discard: "everything" });
  }
}
