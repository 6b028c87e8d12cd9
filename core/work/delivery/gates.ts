import path from "node:path";
import type { DeliveryGate } from "../../../schema/generated/output/ship.js";
import type { GateRecord, Need } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { hasCommand, runGate } from "../engine/run-gate.js";
import { type RunContext, reportProgress } from "../execution/run-context.js";
import { repositoriesWithDependencies } from "../plan/approved-plan.js";
import type { CommitsByRepo } from "../worktrees/attempt-worktrees.js";

export function stopIfCancelled({ signal }: RunContext): void {
  if (signal.aborted) throw new ContextsError("cancelled", "cancelled; nothing was merged or pushed");
}

/** Runs the commands that a change to these repositories bears on. A dry run only lists them. */
export async function runDeliveryGates(
  runContext: RunContext,
  { commits, changed, dryRun }: { commits: CommitsByRepo; changed: readonly string[]; dryRun?: boolean },
): Promise<{ gates: DeliveryGate[]; needs: Need[] }> {
  const { run, approvedPlan } = runContext;
  const due = approvedPlan.plan.gates
    .filter(hasCommand)
    .filter(({ units }) => repositoriesWithDependencies(approvedPlan, units).some(({ id }) => changed.includes(id)));
  if (dryRun) return { gates: due.map(({ id, command }) => ({ id, command, status: "pending" })), needs: [] };
  const gates: DeliveryGate[] = [];
  const needs: Need[] = [];
  for (const gate of due) {
    const { id, command } = gate;
    const state = run.record.gates.find((one) => one.id === id) as GateRecord;
    reportProgress(runContext, `${id}: running \`${command}\``);
    const running = runGate(runContext, { gate, state }, commits);
    const { passed, outcome, tail } = await running.finally(() => stopIfCancelled(runContext));
    const result = { status: passed ? "passed" : "failed", evidence: outcome } as const;
    Object.assign(state, result);
    gates.push({ id, command, ...result });
    if (passed || gate.gateType !== "blocking") continue;
    const log = path.join(run.folder, state.attempts.at(-1)?.logs ?? "", "output.log");
    const details = [...(tail ? tail.split("\n").slice(-15) : []), `The log is ${log}`];
    needs.push({ id, kind: "gate", gate: id, reason: outcome, details });
  }
  return { gates, needs };
}
