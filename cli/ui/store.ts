import { count } from "../../core/base/words.js";
import type { Pruned, Verified } from "../../core/ops/store.js";
import type { StoreEntry } from "../../schema/generated/output/store.js";
import type { CommandOutcome } from "../command.js";
import { findingLines } from "./findings.js";
import { confirmWith } from "./prompts.js";
import { shorten, table } from "./table.js";

const NOUNS = { commit: "commit", memo: "memo", scratch: "leftover" } as const;

export function describeSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 3);
  return power === 0 ? count(bytes, "byte") : `${(bytes / 1024 ** power).toFixed(1)} ${"KMG"[power - 1]}iB`;
}

function tally(entries: readonly StoreEntry[]): string {
  const counts = Object.entries(NOUNS).flatMap(([wanted, noun]) => {
    const amount = entries.filter(({ kind }) => kind === wanted).length;
    return amount > 0 ? count(amount, noun) : [];
  });
  return `${new Intl.ListFormat("en-GB").format(counts)} (${describeSize(entries.reduce((sum, { bytes }) => sum + bytes, 0))})`;
}

export function verifiedOutcome(result: Verified): CommandOutcome {
  const { entries, findings } = result;
  const ok = findings.length === 0;
  const verb = ok ? "Verified" : `Found ${count(findings.length, "damaged entry", "damaged entries")} among`;
  const closing = entries.length === 0 ? "The store is empty" : `${verb} ${tally(entries)}`;
  return { data: result, ok, text: () => [...findingLines(findings), closing] };
}

function previewOf({ removed }: Pruned): string[] {
  const rows = removed.map(({ reason = "", bytes, path }) => [reason, describeSize(bytes), path]);
  return [`Would remove ${tally(removed)}:`, ...shorten(table(rows, "  "))];
}

export function describePruned(result: Pruned, dryRun: boolean | undefined): string[] {
  if (result.removed.length === 0) return ["Nothing to prune"];
  if (result.applied) return [`Removed ${tally(result.removed)}`];
  return dryRun ? previewOf(result) : ["Nothing was changed"];
}

export function confirmPruning(preview: Pruned): Promise<boolean> {
  return confirmWith(previewOf(preview), "Prune the store?");
}
