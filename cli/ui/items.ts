import type { HeldItem } from "../../core/install/pipeline/plan.js";
import { confirmWith } from "./prompts.js";

/** Enter alone approves nothing. */
export function confirmHeldItem({ id, source, runs, isChanged, diff }: HeldItem): Promise<boolean> {
  const heading = `\`${id}\` of \`${source}\` ${isChanged ? "has changed, and " : ""}would run by itself:`;
  return confirmWith(
    [heading, ...runs.map((line) => `  ${line}`), ...(diff ? ["", diff] : [])],
    `Allow \`${id}\`?`,
    false,
  );
}
