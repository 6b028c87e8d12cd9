/** What `task complete` and `ship` both say. */
import type { DeliveryGate } from "../../schema/generated/output/ship.js";
import type { Need } from "../../schema/generated/run.js";
import { warningLine } from "./errors.js";
import { confirmWith } from "./prompts.js";
import { needLines } from "./run.js";

export const confirmApproval = (need: Need): Promise<boolean> => confirmWith(needLines(need), "Allow that?", false);

/** The gates of a dry run, and those that failed without stopping anything. */
export function gateLines(gates: readonly DeliveryGate[]): string[] {
  return gates.flatMap(({ command, status, evidence }) =>
    status === "passed" ? [] : status === "pending" ? `Would run \`${command}\`` : warningLine(evidence as string),
  );
}

/** The needs, then what to do about each kind of them. */
export function stoppedLines(needs: readonly Need[], hints: Partial<Record<Need["kind"], string>>): string[] {
  const all = { approval: "A person can allow that with `--approve`", ...hints };
  return [...needs.flatMap(needLines), ...new Set(needs.flatMap(({ kind }) => all[kind] ?? []))];
}
