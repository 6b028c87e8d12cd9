import type { Standing } from "../../../schema/generated/output/run.js";
import type { CleanedRun, KeptRun, RunsCleaning } from "../../../schema/generated/output/runs.js";
import { ContextsError, toContextsError } from "../../base/error.js";
import { openListedRun, openOwnRun } from "../../run/choice.js";
import { findHome, type Home } from "../../run/home.js";
import { findLeftovers, type Leftovers, removeRun } from "../../run/leftovers.js";
import { isLive, type Run, runIds, whileChanging } from "../../run/records.js";
import { summarize } from "../../run/summary.js";
import type { OneRunOptions } from "./options.js";

export interface CleanOptions extends OneRunOptions {
  /** Discard the unmerged work of the run that `id` names. */
  readonly force?: boolean;
  readonly dryRun?: boolean;
  /** Asked before anything goes. With an `id`, a yes also discards what the preview lists. */
  readonly confirm?: (preview: RunsCleaning) => Promise<boolean>;
}

type Fate = { readonly kept: KeptRun } | { readonly removed: CleanedRun; readonly leftovers: Leftovers };

const UNFINISHED: Partial<Record<Standing, string>> = {
  waiting: "its plan waits for approval",
  approved: "its plan waits to be run",
  running: "it has not finished",
  interrupted: "it was interrupted, and can be resumed",
  needsHuman: "it waits for a person",
};

const keep = (id: string, reasons: readonly string[], forceable = false): Fate => ({
  kept: { id, reasons: [...reasons], forceable },
});

async function fateOf(run: Run, options: CleanOptions, mayDiscard: (loss: string) => boolean): Promise<Fate> {
  const { id, kind, status } = summarize(run);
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
async function sweep(
  home: Home,
  ids: readonly string[],
  settle: (run: Run) => Promise<Fate>,
): Promise<Omit<RunsCleaning, "applied">> {
  const fates: Fate[] = [];
  for (const id of ids) {
    try {
      const run = openListedRun(home, id);
      fates.push(isLive(run) ? keep(id, ["it is running"]) : await settle(run));
    } catch (error) {
      fates.push(keep(id, [toContextsError(error).message]));
    }
  }
  return {
    removed: fates.flatMap((fate) => ("removed" in fate ? fate.removed : [])),
    kept: fates.flatMap((fate) => ("kept" in fate ? fate.kept : [])),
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
  const home = findHome(options);
  const only = options.id ?? home.within;
  let ids = only === undefined ? runIds(home) : [openOwnRun(home, only).record.id];
  let mayDiscard = (_loss: string): boolean => force;
  let spared: KeptRun[] = [];
  if (dryRun || (confirm && !force)) {
    const offersLoss = force || (!dryRun && options.id !== undefined);
    const preview = { applied: false, ...(await sweep(home, ids, (run) => fateOf(run, options, () => offersLoss))) };
    if (dryRun || preview.removed.length === 0 || !(await confirm?.(preview))) return preview;
    // The yes is for what was shown, and not for work that has appeared since.
    const shown = preview.removed.flatMap(({ discarded }) => discarded);
    mayDiscard = (loss) => shown.includes(loss);
    ids = preview.removed.map(({ id }) => id);
    spared = preview.kept;
  }
  const { removed, kept } = await sweep(home, ids, ({ record }) =>
    whileChanging(home, record.id, async (run) => {
      const fate = await fateOf(run, options, mayDiscard);
      if ("kept" in fate) return fate;
      const keptAt = await removeRun(run, fate.leftovers);
      return keptAt.length > 0 ? { ...fate, removed: { ...fate.removed, keptAt } } : fate;
    }),
  );
  return { applied: true, removed, kept: [...spared, ...kept] };
}
