/** Time, tokens and cost in words, as far as a runner reported them. */
import type { Usage } from "../../schema/generated/run.js";

export function describeTime(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${(ms / 1000).toFixed(1)}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function describeTokens(usage: Usage | undefined): string | undefined {
  return usage && (usage.inputTokens + usage.outputTokens).toLocaleString("en");
}

/** A `+` says that some attempts came without a cost. */
export function describeCost(usage: Usage | undefined, unpriced = 0): string | undefined {
  return usage?.costUsd === undefined ? undefined : `$${usage.costUsd.toFixed(2)}${unpriced > 0 ? "+" : ""}`;
}

export function describeUsage(total: { elapsedMs: number; usage?: Usage; unpriced?: number }): string {
  const { elapsedMs, usage, unpriced } = total;
  return [describeTime(elapsedMs), usage && `${describeTokens(usage)} tokens`, describeCost(usage, unpriced)]
    .filter(Boolean)
    .join(", ");
}
