/**
 * A run is a folder, and needs no process while it waits.
 *
 *     run.json     its state, which only the holder of `turn/` writes
 *     plan.json    the plan, which people may edit, as they may spec.md; a request has neither
 *     terms.json   the contracts, settings and commands as they were at approval
 *     logs/        a folder for each attempt of a worker or a gate
 */
import fs from "node:fs";
import { join } from "node:path";
import type { RunRecord } from "../../../schema/generated/run.js";
import validate from "../../../schema/generated/validate-run.cjs";
import { ContextsError } from "../../base/error.js";
import { replaceFile, statOf, unlessGone } from "../../base/files.js";
import { checkShape, parseVersioned } from "../../base/json.js";
import { isMutexHeld, withMutex } from "../../base/mutex.js";
import { suggest } from "../../base/suggest.js";
import { freeName, quoteAll } from "../../base/words.js";
import type { RunStorage } from "./storage.js";

type RunKind =
  /** Workers carry out a plan that a person has approved. */
  | { readonly kind: "run" }
  /** A person works with one agent in one worktree. */
  | { readonly kind: "task" }
  /** The inbox answers a request on the GitHub issue or pull request `item`. There is no plan to edit or approve. */
  | { readonly kind: "request"; readonly item: string };

export type Run = RunKind & {
  readonly storage: RunStorage;
  readonly folder: string;
  /** Changed in place, then saved. Only `status.ts` changes the status. */
  readonly record: Omit<RunRecord, "status"> & Readonly<Pick<RunRecord, "status">>;
};

const RECORD = "run.json";
const MUTEX_NAME = "turn";
const TIMEOUT_MS = 1000;

export const nowIso = (): string => new Date().toISOString();

const folderOf = ({ records }: RunStorage, id: string): string => join(records, "runs", id);

export const hasRun = (storage: RunStorage, id: string): boolean =>
  statOf(join(folderOf(storage, id), RECORD)) !== undefined;

const folderNames = (storage: RunStorage): string[] =>
  unlessGone(() => fs.readdirSync(folderOf(storage, ".")).sort()) ?? [];

export function runIds(storage: RunStorage): string[] {
  return folderNames(storage).filter((id) => hasRun(storage, id));
}

export function freeRunId(storage: RunStorage, wanted: string): string {
  return freeName(wanted, (id) => statOf(folderOf(storage, id)) !== undefined);
}

/** Records and JSON output have only two kinds, and give a request as a run with an `item`. */
function toRun(storage: RunStorage, folder: string, record: RunRecord): Run {
  const { kind, item } = record;
  return item ? { kind: "request", item, storage, folder, record } : { kind, storage, folder, record };
}

/** A run that is not saved yet. */
export function newRun(storage: RunStorage, fields: Pick<RunRecord, "id" | "kind" | "title" | "origin" | "item">): Run {
  const lists = { repositories: [], workers: [], gates: [], needsHuman: [] };
  const times = { createdAt: nowIso(), updatedAt: nowIso() };
  return toRun(storage, folderOf(storage, fields.id), { version: 1, ...fields, status: "waiting", ...times, ...lists });
}

/** Ids that differ only in letter case are one run, whatever the disk makes of them. */
export function openRun(storage: RunStorage, typed: string): Run {
  const ids = folderNames(storage);
  const stored = ids.includes(typed) ? typed : ids.find((id) => id.toLowerCase() === typed.toLowerCase());
  return readRun(storage, stored ?? typed);
}

export const findRun = (storage: RunStorage, id: string | undefined): Run | undefined =>
  id && hasRun(storage, id) ? openRun(storage, id) : undefined;

/** `id` is as `runIds` gives it. */
export function readRun(storage: RunStorage, id: string): Run {
  const folder = folderOf(storage, id);
  const file = join(folder, RECORD);
  if (!/^[\w-]+$/.test(id) || !statOf(file)) {
    const ids = runIds(storage);
    const otherwise = ids.length > 0 ? `the runs are ${quoteAll(ids)}` : "make one with `contexts plan <spec.md>`";
    throw new ContextsError("unknown-run", `there is no run \`${id}\``, { hint: suggest(id, ids) ?? otherwise });
  }
  const format = { file, code: "invalid-record", hint: "restore it, or delete its folder", version: 1 } as const;
  return toRun(storage, folder, checkShape(format, validate, parseVersioned(format, fs.readFileSync(file, "utf8"))));
}

export function saveRun({ folder, record }: Run): void {
  record.updatedAt = nowIso();
  fs.mkdirSync(folder, { recursive: true });
  replaceFile(join(folder, RECORD), `${JSON.stringify(record, undefined, 2)}\n`);
}

/** Whether a process is working on the run. A record that says `running` without one was interrupted. */
export const isRunLive = ({ folder }: Run): boolean => isMutexHeld(join(folder, MUTEX_NAME));

/** Opens a run that no other process is changing, and keeps it so until `work` ends. */
export function withRunLock<T>(storage: RunStorage, id: string, work: (run: Run) => Promise<T> | T): Promise<T> {
  const folder = join(openRun(storage, id).folder, MUTEX_NAME);
  return withMutex({ folder, what: `the run \`${id}\``, patienceMs: TIMEOUT_MS }, () => work(openRun(storage, id)));
}
