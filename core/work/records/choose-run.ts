/** Which run, worker or gate a person means. */
import path from "node:path";
import { ContextsError } from "../../base/error.js";
import type { Session } from "../../base/session.js";
import { suggest } from "../../base/suggest.js";
import { quoteAll } from "../../base/words.js";
import { openRun, type Run, readRun, runIds } from "./run-record.js";
import { findRunStorage, type RunStorage } from "./storage.js";

type Selection = Session & { readonly id?: string; readonly name?: string };

/** Branches and worktrees go by the id in the record, so a copy of a run's folder must not pass for a run. */
function refuseCopy(run: Run): Run {
  if (run.record.id === path.basename(run.folder)) return run;
  throw new ContextsError("invalid-record", `\`${run.folder}\` holds the record of \`${run.record.id}\``, {
    hint: "give the folder that name, or delete it if it is a copy",
  });
}

export const openOwnRun = (storage: RunStorage, id: string): Run => refuseCopy(openRun(storage, id));

/** For an id from `runIds`, which spares a search of the folder for each run. */
export const openListedRun = (storage: RunStorage, id: string): Run => refuseCopy(readRun(storage, id));

/** Without an id, the run whose worktree holds the current folder. */
export function chooseRun(options: Selection): Run {
  const storage = findRunStorage(options);
  const { id = storage.within } = options;
  if (id !== undefined) return openOwnRun(storage, id);
  throw new ContextsError("usage", "no run is named, and this folder is in no run's worktree", {
    hint: "add an id from `contexts runs`",
  });
}

/** In a run's worktree, a lone word that names no run names a worker or a gate of that one. */
export function chooseWorkerOrGate(options: Selection): { run: Run; name?: string } {
  const [storage, { id, name }] = [findRunStorage(options), options];
  const isName = storage.within && id !== undefined && name === undefined && !runIds(storage).includes(id);
  return isName ? { run: openOwnRun(storage, storage.within), name: id } : { run: chooseRun(options), name };
}

export function findWorkerOrGate<Part extends { id: string }>(run: string, parts: readonly Part[], name: string): Part {
  const found = parts.find(({ id }) => id === name);
  if (found) return found;
  const names = parts.map(({ id }) => id);
  const hint = suggest(name, names) ?? (names.length > 0 ? `it has ${quoteAll(names)}` : "it has not started");
  throw new ContextsError("usage", `\`${run}\` has no worker or gate \`${name}\``, { hint });
}
