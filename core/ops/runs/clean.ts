import type { Standing } from "../../../schema/generated/output/run.js";
import type { CleanedRun, KeptRun, RunsCleaning } from "../../../schema/generated/output/runs.js";
import { ContextsError, toContextsError } from "../../base/error.js";
import { findLeftovers, type Leftovers, removeRun } from "../../work/cleanup/leftovers.js";
import { openListedRun, openOwnRun } from "../../work/records/choose-run.js";
import { isRunLive, type Run, runIds, withRunLock } from "../../work/records/run-record.js";
import { findRunStorage, type RunStorage } from "../../work/records/storage.js";
import { summarizeRun } from "../../work/reports/summary.js";
import type { OneRunOptions } from "./options.js";

export interface CleanOptions extends OneRunOptions {
  /** Discard the unmerged work of the run that `id` names. */
  readonly force?: boolean;
  readonly dryRun?: boolean;
  /** Asked before anything goes. With an `id`, a yes also discards what the preview lists. */
  readonly confirm?: (preview: RunsCleaning) => Promise<boolean>;
}

type CleanDecision = { readonly kept: KeptRun } | { readonly removed: CleanedRun; readonly leftovers: Leftovers };

const UNFINISHED: Partial<Record<Standing, string>> = {
  waiting: "its plan waits for approval",
  approved: "its plan waits to be run",
  running: "it has not finished",
  interrupted: "it was interrupted, and can be resumed",
  needsHuman: "it waits for a person",
};

const keep = (id: string, reasons: readonly string[], forceable = false): CleanDecision => ({
  kept: { id, reasons: [...reasons], forceable },
});

async function decideClean(
  run: Run,
  options: CleanOptions,
  mayDiscard: (loss: string) => boolean,
): Promise<CleanDecision> {
  const { id, kind, status } = summarizeRun(run);
  const leftovers = await findLeftovers(run, options);
  const { worktrees, branches, unmerged, ignored, obstacles } = leftovers;
  const unfinished = UNFINISHED[status] && (kind === "task" ? "the task is open" : UNFINISHED[status]);
  const discarded = [...(unfinished ? [unfinished] : []), ...unmerged];
  if (obstacles.length > 0) return keep(id, obstacles);
  if (!discarded.every(mayDiscard)) return keep(id, discarded, true);
  const removed = {
    id,
    worktrees: worktrees.map(({ top }) => top),
    branches: branches.map(({ repository, name, tip }) => ({ repository, name, tip })),
    discarded,
    ...(ignored.length > 0 && { ignored: [...ignored] }),
  };
  return { removed, leftovers };
}

/** What goes wrong with one run keeps that run, and no other. */
async function cleanRun(
  storage: RunStorage,
  ids: readonly string[],
  settle: (run: Run) => Promise<CleanDecision>,
): Promise<Omit<RunsCleaning, "applied">> {
  const decisions: CleanDecision[] = [];
  for (const id of ids) {
    try {
      const run = openListedRun(storage, id);
      decisions.push(isRunLive(run) ? keep(id, ["it is running"]) : await settle(run));
    } catch (error) {
      decisions.push(keep(id, [toContextsError(error).message]));
    }
  }
  return {
    removed: decisions.flatMap((decision) => ("removed" in decision ? decision.removed : [])),
    kept: decisions.flatMap((decision) => ("kept" in decision ? decision.kept : [])),
  };
}

/** Removes finished runs, each whole or not at all: its worktrees, its branches and its record. */
export async function runsClean(options: CleanOptions = {}): Promise<RunsCleaning> {
  const { force = false, dryRun, confirm } = options;
  if (force && options.id === undefined) {
    throw new ContextsError("usage", "`--force` discards work, so it needs the id of a run", {
      hint: "see what each holds with `contexts runs clean --dry-run`",
    });
  }
  const storage = findRunStorage(options);
  const only = options.id ?? storage.within;
  let ids = only === undefined ? runIds(storage) : [openOwnRun(storage, only).record.id];
  let mayDiscard = (_loss: string): boolean => force;
  let spared: KeptRun[] = [];
  if (dryRun || (confirm && !force)) {
    const offersLoss = force || (!dryRun && options.id !== undefined);
    const preview = {
      applied: false,
      ...(await cleanRun(storage, ids, (run) => decideClean(run, options, () => offersLoss))),
    };
    if (dryRun || preview.removed.length === 0 || !(await confirm?.(preview))) return preview;
    // The yes is for what was shown, and not for work that has appeared since.
    const shown = preview.removed.flatMap(({ discarded }) => discarded);
    mayDiscard = (loss) => shown.includes(loss);
    ids = preview.removed.map(({ id }) => id);
    spared = preview.kept;
  }
  const { removed, kept } = await cleanRun(storage, ids, ({ record }) =>
    withRunLock(storage, record.id, async (run) => {
      const decision = await decideClean(run, options, mayDiscard);
      if ("kept" in decision) return decision;
      const keptAt = await removeRun(run, decision.leftovers);
      return keptAt.length > 0 ? { ...decision, removed: { ...decision.removed, keptAt } } : decision;
    }),
  );
  return { applied: true, removed, kept: [...spared, ...kept] };
}
