/** Flag values that are more than text. */
import { ContextsError } from "../core/base/error.js";

export function wholeNumber(flag: string, typed: string | undefined): number | undefined {
  if (typed === undefined) return undefined;
  if (/^\d+$/.test(typed)) return Number(typed);
  throw new ContextsError("usage", `\`${flag}\` takes a whole number, not \`${typed}\``, {
    hint: `write, say, \`${flag} 4000\``,
  });
}

export function oneOf<const T extends string>(flag: string, typed: string, choices: readonly T[]): T {
  const chosen = choices.find((known) => known === typed);
  if (chosen) return chosen;
  throw new ContextsError("usage", `\`${flag}\` cannot be \`${typed}\``, {
    hint: `use ${choices.map((choice) => `\`${choice}\``).join(" or ")}`,
  });
}

/** The agents that a command acts as, with commas between them. An empty variable counts as unset. */
export function actingAgent(typed: readonly string[] | undefined): string | undefined {
  return typed?.join(",") ?? (process.env.CONTEXTS_AGENT || undefined);
}
