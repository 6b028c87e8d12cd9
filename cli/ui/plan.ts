import { count } from "../../core/base/words.js";
import type { PlanResult } from "../../core/ops/plan.js";
import type { GateView, RunView } from "../../schema/generated/output/run.js";
import { abbreviatedList, graphLines } from "./graph.js";
import { confirmWith } from "./prompts.js";
import { table } from "./table.js";
import { paint } from "./terminal.js";

export const titledSection = (title: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [title, ...lines] : [];

export function listSection(title: string, items: readonly string[] = []): string[] {
  const lines = items.map((item) => `  - ${item.replaceAll("\n", "\n    ")}`);
  return titledSection(title, lines);
}

export const joinSections = (parts: readonly (readonly string[])[]): string[] =>
  parts.filter((part) => part.length > 0).flatMap((part, index) => (index > 0 ? ["", ...part] : part));

export function commandLines({ commands }: RunView): string[] {
  const rows = commands.map(({ use, name, command }) => [use, name, command]);
  return titledSection("Commands that may run:", table(rows, "  "));
}

function deciderOf({ command, units = [], worker, verificationMethod }: GateView): string {
  if (command) return `a command in ${abbreviatedList(units, 1)}`;
  return worker ?? (["approval", "manual_check"].includes(verificationMethod) ? "a person" : "nothing");
}

function gateRow(gate: GateView): string[] {
  const { id, criterion, gateType } = gate;
  return [id, `by ${deciderOf(gate)}`, gateType === "blocking" ? criterion : `${criterion} (${gateType})`];
}

/** All that a person should know before approving. */
export function planLines(view: RunView): string[] {
  const { id, title, complexity, workers, brief } = view;
  return joinSections([
    [
      `${paint("bold", id)}${title === id ? "" : `: ${title}`} (${complexity}, ${count(workers.length, "worker")})`,
      ...view.reasons.map((reason) => `  ${reason}`),
    ],
    graphLines(view),
    [
      ...listSection("Not part of it:", brief?.nonGoals),
      ...listSection("Assumed:", brief?.assumptions),
      ...listSection("Missing:", brief?.missingInputs),
      ...listSection("Left to decide:", brief?.deferredDecisions),
    ],
    titledSection("Gates:", table(view.gates.map(gateRow), "  ")),
    commandLines(view),
    listSection(paint("yellow", "Nothing verifies these, so the plan cannot be approved:"), view.unverified),
  ]);
}

export function plannedLines(result: PlanResult, { dryRun }: { dryRun?: boolean }): string[] {
  const { id, planFile, replaced, setAside, unverified } = result;
  const unsaved = replaced ? `Would replace the plan of \`${id}\`` : "Nothing was saved";
  if (dryRun) return joinSections([planLines(result), [unsaved]]);
  const next = `\`contexts approve ${id}\`, then \`contexts run ${id}\``;
  return joinSections([
    planLines(result),
    [
      ...(replaced ? [`Replaced the earlier plan of \`${id}\``] : []),
      ...setAside.map((file) => `Kept your edits as \`${file}\``),
      `To change the plan, edit \`${planFile}\``,
      unverified.length > 0 ? `Next: give each of those a gate there, then ${next}` : `Next: ${next}`,
    ],
  ]);
}

export function confirmPlan(view: RunView): Promise<boolean> {
  return confirmWith(planLines(view), "Approve this plan and run it?", false);
}
