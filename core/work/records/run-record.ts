/**
 * A run is a folder, and needs no process while it waits.
 *
 *     run.json     its state, which only the holder of `turn/` writes
 *     plan.json    the plan, which people may edit, as they may spec.md
 *     terms.json   all that the engine obeys, as it stood at approval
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

export interface Run {
  readonly storage: RunStorage;
  readonly folder: string;
  /** Changed in place, then saved. */
  readonly record: RunRecord;
}

const RECORD = "run.json";
const MUTEX_NAME = "turn";
const TIMEOUT_MS = 1000;

export const nowIso = (): string => new Date().toISOString();

const folderOf = ({ records }: RunStorage, id: string): string => join(records, "runs", id);

export const hasRun = (storage: RunStorage, id: string): boolean =>
  statOf(join(folderOf(storage, id), RECORD)) !== undefined;

export function runIds(storage: RunStorage): string[] {
  const names = unlessGone(() => fs.readdirSync(folderOf(storage, "."))) ?? [];
  return names.filter((id) => hasRun(storage, id)).sort();
}

export function freeRunId(storage: RunStorage, wanted: string): string {
  return freeName(wanted, (id) => statOf(folderOf(storage, id)) !== undefined);
}

/** A run that is not saved yet. */
export function newRun(storage: RunStorage, fields: Pick<RunRecord, "id" | "kind" | "title" | "origin">): Run {
  const lists = { repositories: [], workers: [], gates: [], needsHuman: [] };
  return {
    storage,
    folder: folderOf(storage, fields.id),
    record: { version: 1, ...fields, status: "waiting", createdAt: nowIso(), updatedAt: nowIso(), ...lists },
  };
}

/** Ids that differ only in letter case are one run, whatever the disk makes of them. */
function runIdAsFiled(storage: RunStorage, typed: string): string {
  const ids = unlessGone(() => fs.readdirSync(folderOf(storage, "."))) ?? [];
  return ids.includes(typed) ? typed : (ids.find((id) => id.toLowerCase() === typed.toLowerCase()) ?? typed);
}

export const openRun = (storage: RunStorage, typed: string): Run => readRun(storage, runIdAsFiled(storage, typed));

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
  return {
    storage,
    folder,
    record: checkShape(format, validate, parseVersioned(format, fs.readFileSync(file, "utf8"))),
  };
}

export function saveRun({ folder, record }: Run): void {
  record.updatedAt = nowIso();
  fs.mkdirSync(folder, { recursive: true });
  replaceFile(join(folder, RECORD), `${JSON.stringify(record, undefined, 2)}\n`);
}

/** Whether a process is at work on it. A record that says `running` without one was interrupted. */
export function isRunLive({ folder }: Run): boolean {
  return isMutexHeld(join(folder, MUTEX_NAME));
}

/** Opens a run that no other process is changing, and keeps it so until `work` ends. */
export function withRunLock<T>(storage: RunStorage, id: string, work: (run: Run) => Promise<T> | T): Promise<T> {
  const hold = {
    folder: join(openRun(storage, id).folder, MUTEX_NAME),
    what: `the run \`${id}\``,
    patienceMs: TIMEOUT_MS,
  };
  return withMutex(hold, () => work(openRun(storage, id)));
}
