import type { StoreEntry, StoreResult } from "../../schema/generated/output/store.js";
import { ContextsError } from "../base/error.js";
import type { Session } from "../base/session.js";
import { findProject, readLockText } from "../install/disk/project.js";
import { listEntries, type StoredEntry } from "../sources/store/entries.js";
import { damageFindings, findPrunable, type PruneReason, removeEntry } from "../sources/store/maintenance.js";
import { storePath } from "../sources/store/store.js";

export { storePath };

export interface PruneOptions extends Session {
  /** Also remove commits that are in use, and this project's pins. */
  readonly all?: boolean;
  /** In days, how long an unused commit stays. Default: 30. */
  readonly olderThan?: number;
  readonly dryRun?: boolean;
  /** Asked before anything is removed. */
  readonly confirm?: (preview: Pruned) => Promise<boolean>;
}

export type Verified = Required<Pick<StoreResult, "path" | "entries" | "findings">>;
export type Pruned = Required<Pick<StoreResult, "path" | "applied" | "removed" | "freedBytes">>;

const DEFAULT_DAYS = 30;

function summaryOf({ kind, path, bytes }: StoredEntry, reason?: PruneReason): StoreEntry {
  return { kind, path, bytes, reason };
}

/** Reads every entry of the store in full, and changes nothing. */
export async function storeVerify(): Promise<Verified> {
  const entries = listEntries().filter(({ kind }) => kind !== "scratch");
  const findings = await damageFindings(entries, "error");
  return { path: storePath(), entries: entries.map((entry) => summaryOf(entry)), findings };
}

/** Removes what is damaged, abandoned, long unused or cheap to compute again. Other runs may be using the store. */
export async function storePrune(options: PruneOptions = {}): Promise<Pruned> {
  const { all = false, olderThan: days = DEFAULT_DAYS } = options;
  if (!(days >= 0)) {
    throw new ContextsError("usage", "`--older-than` takes a number of days", { hint: "such as `--older-than 7`" });
  }
  const lockText = all ? undefined : readLockText(findProject(options));
  const prunable = await findPrunable(listEntries(), { all, days, lockText });
  const removed = [...prunable].map(([entry, reason]) => summaryOf(entry, reason));
  const freedBytes = removed.reduce((sum, { bytes }) => sum + bytes, 0);
  const preview = { path: storePath(), applied: false, removed, freedBytes };
  if (options.dryRun || (removed.length > 0 && options.confirm && !(await options.confirm(preview)))) return preview;
  for (const entry of prunable.keys()) removeEntry(entry);
  return { ...preview, applied: true };
}
