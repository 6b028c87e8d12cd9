/** Decides which entries `store prune` removes, and removes them. */
import { rmSync } from "node:fs";
import { basename } from "node:path";
import type { StoreEntry } from "../../../schema/generated/output/store.js";
import type { Finding } from "../../../schema/generated/output.js";
import { findDamage } from "./damage.js";
import type { StoredEntry } from "./entries.js";
import { removeCommit } from "./store.js";

export type PruneReason = NonNullable<StoreEntry["reason"]>;

export interface Retention {
  readonly all: boolean;
  /** How long an unused commit stays. */
  readonly days: number;
  /** The lock whose pins stay. */
  readonly lockText: string | undefined;
}

const HOUR_MS = 3_600_000;

/** The lock is searched as text, so that a conflicted or damaged one still protects its pins. */
export function isPinned({ kind, path }: StoredEntry, lockText: string | undefined): boolean {
  return kind === "commit" && lockText?.includes(basename(path)) === true;
}

function pruneReasonOf(entry: StoredEntry, { all, days, lockText }: Retention): PruneReason | undefined {
  const idleMs = Date.now() - entry.usedMs;
  // A run that is alive writes to its scratch, or gives up a stalled fetch, well within this time.
  if (entry.kind === "scratch") return idleMs > HOUR_MS ? "abandoned" : undefined;
  if (all) return "all";
  // `--offline` cannot compute a listing of refs again.
  if (entry.kind === "memo" && !entry.path.startsWith("memo/refs/")) return "recomputable";
  return idleMs >= days * 24 * HOUR_MS && !isPinned(entry, lockText) ? "unused" : undefined;
}

export async function findPrunable(
  entries: readonly StoredEntry[],
  retention: Retention,
): Promise<Map<StoredEntry, PruneReason>> {
  const prunable = new Map<StoredEntry, PruneReason>();
  for (const entry of entries) {
    const reason = pruneReasonOf(entry, retention);
    if (reason) prunable.set(entry, reason);
  }
  const damage = await findDamage(entries.filter((entry) => !prunable.has(entry)));
  for (const entry of damage.keys()) prunable.set(entry, "damaged");
  return prunable;
}

export function removeEntry({ kind, absolute }: StoredEntry): void {
  if (kind === "commit") removeCommit(absolute);
  else rmSync(absolute, { recursive: true, force: true, maxRetries: 3 });
}

export async function damageFindings(
  entries: readonly StoredEntry[],
  severity: Finding["severity"],
): Promise<Finding[]> {
  return [...(await findDamage(entries))].map(([{ path }, fault]) => ({
    code: "damaged",
    severity,
    path,
    message: `\`${path}\` is damaged: ${fault}`,
    hint: "run `contexts store prune`; what it removes is fetched or computed again when needed",
  }));
}
