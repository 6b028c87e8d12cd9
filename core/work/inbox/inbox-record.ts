/**
 * The inbox is a folder beside the runs.
 *
 *     ledger.json  what it has seen and done, which only the holder of `turn/` writes
 *     paused       there while it is paused
 *
 * People's answers are in the records of the runs, where `contexts approve` puts them.
 */
import fs from "node:fs";
import { join } from "node:path";
import type { ItemRecord, Ledger } from "../../../schema/generated/inbox-ledger.js";
import validate from "../../../schema/generated/validate-inbox-ledger.cjs";
import { ContextsError } from "../../base/error.js";
import { readIfPresent, replaceFile, statOf } from "../../base/files.js";
import { checkShape, parseVersioned } from "../../base/json.js";
import { isMutexHeld, withMutex } from "../../base/mutex.js";
import { slugIn } from "../../sources/github/thread.js";
import type { RunStorage } from "../records/storage.js";

const KEPT_MS = 30 * 24 * 60 * 60_000;

const fileOf = ({ records }: RunStorage, name: string): string => join(records, "inbox", name);

export function readInboxRecord(storage: RunStorage): Ledger {
  const file = fileOf(storage, "ledger.json");
  const text = readIfPresent(file);
  if (text === undefined) return { version: 1, repos: [], poll: {}, due: [], items: {} };
  const hint = "restore it, or delete it: the inbox's comments on GitHub show what has been answered";
  const format = { file, code: "invalid-record", hint, version: 1 } as const;
  return checkShape(format, validate, parseVersioned(format, text));
}

export function saveInboxRecord(storage: RunStorage, record: Ledger): void {
  replaceFile(fileOf(storage, "ledger.json"), `${JSON.stringify(record, undefined, 2)}\n`);
}

export const isListed = ({ repos }: Ledger, id: string): boolean => repos.includes(slugIn(id));

/** The items of a repo that was taken off the list are ignored until it is listed again. */
export function listedItems(record: Ledger): [id: string, item: ItemRecord][] {
  return Object.entries(record.items).filter(([id]) => isListed(record, id));
}

/** Forgets what has long been done. The horizon moves past it, so its requests stay answered even if its label goes. */
export function pruneInboxRecord(record: Ledger): void {
  // What is due may hold an older request.
  if (record.due.length > 0) return;
  for (const [id, { state, updatedAt }] of Object.entries(record.items)) {
    if (state !== "done" || Date.now() - Date.parse(updatedAt) < KEPT_MS) continue;
    delete record.items[id];
    if (updatedAt > (record.horizon ?? "")) record.horizon = updatedAt;
  }
}

/** A project has one inbox process. */
export async function withInboxLock<T>(storage: RunStorage, work: (assertHeld: () => void) => Promise<T>): Promise<T> {
  if (isInboxLive(storage)) {
    throw new ContextsError("busy", "this project's inbox is already running", {
      hint: "see what it does with `contexts inbox status`, or stop it first",
    });
  }
  return withMutex({ folder: fileOf(storage, "turn"), what: "this project's inbox", patienceMs: 300 }, work);
}

export const isInboxLive = (storage: RunStorage): boolean => isMutexHeld(fileOf(storage, "turn"));

export const isPaused = (storage: RunStorage): boolean => statOf(fileOf(storage, "paused")) !== undefined;

export function setPaused(storage: RunStorage, paused: boolean): void {
  if (!paused) return fs.rmSync(fileOf(storage, "paused"), { force: true });
  fs.mkdirSync(fileOf(storage, "."), { recursive: true });
  fs.writeFileSync(fileOf(storage, "paused"), "");
}
