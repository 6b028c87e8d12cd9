import type { HeldItem } from "../../core/install/pipeline/plan.js";
import { paintPatch } from "./patch.js";
import { confirmWith } from "./prompts.js";

/** Whole, and with each line indented, so that no line of a command can pass for one of ours. */
export const runLines = (runs: readonly string[], indent: string): string[] =>
  runs.flatMap((run) => run.split(/\r?\n/).map((line, index) => `${indent}${index > 0 ? "  " : ""}${line}`));

/** Enter alone approves nothing. */
export function confirmHeldItem({ id, source, runs, isChanged, diff }: HeldItem): Promise<boolean> {
  const heading = `\`${id}\` of \`${source}\` ${isChanged ? "has changed, and " : ""}would run by itself:`;
  return confirmWith(
    [heading, ...runLines(runs, "  "), ...(diff ? ["", paintPatch(diff)] : [])],
    `Allow \`${id}\`?`,
    false,
  );
}
