/**
 * The one way by which work reaches a base, for a task and for a run: bring in the base, hold the result to the
 * boundary, run the gates on that very commit, and only then hand it over. Until then git has only gained objects.
 */
import fs from "node:fs";
import path from "node:path";
import type { DeliveryGate } from "../../../schema/generated/output/ship.js";
import type { Need } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { ifPossible } from "../../base/files.js";
import { withMutex } from "../../base/mutex.js";
import { sameData } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";
import { changesBetween } from "../../contracts/check/changes.js";
import { findBranch, requireAtRest } from "../../sources/git/branches.js";
import { gitFoldersOf } from "../../sources/git/checkout.js";
import { countCommits, pathsChangedSince } from "../../sources/git/history.js";
import { commitIn, type Merge, mergeCommits, treeAt } from "../../sources/git/trees.js";
import { type RunContext, reportProgress } from "../execution/run-context.js";
import { saveRun } from "../records/run-record.js";
import { projectAt } from "../workspace/workspace.js";
import { runWorktreesFolderOf } from "../worktrees/attempt-worktrees.js";
import { commitMessageOf } from "../worktrees/commit-message.js";
import { type Consent, checkApprovals, needIdOf } from "./approval-check.js";
import { type DeliveryChangeSet, type DeliveryDestination } from "./change-set.js";
import { runDeliveryGates, stopIfCancelled } from "./gates.js";
import { isRecorded, recordPrivately, withHistoryEntries } from "./merge-history.js";

export interface CheckedChangeSet extends DeliveryChangeSet {
  readonly changed: readonly string[];
  /** What git makes of the work and `onto`. */
  readonly merge: Merge;
  /** The work with the base brought in. Absent if there is a `need`. */
  readonly commit?: string;
}

export interface DeliveryStrategy {
  /** The work as it stands now. */
  gather(): Promise<readonly DeliveryChangeSet[]>;
  /** The work with a conflict resolved, or why it is not. */
  resolve?(changeSet: DeliveryChangeSet, merge: Merge): Promise<DeliveryChangeSet | string>;
  /** Called for each parcel with changes, once all have passed. */
  handOver(changeSet: CheckedChangeSet, commit: string): Promise<void>;
}

export interface Delivery {
  readonly changeSets: readonly CheckedChangeSet[];
  readonly gates: DeliveryGate[];
  readonly needs: Need[];
}

type Options = Consent & { readonly dryRun?: boolean };

const MOST_ROUNDS = 5;

export function conflictNeed(destination: DeliveryDestination, files: readonly string[], note?: string): Need {
  const reason = `the work conflicts with \`${destination.base.name}\``;
  const details = [...files.map((file) => `\`${file}\``), ...(note ? [note] : [])];
  return { id: needIdOf(destination, "merge"), kind: "conflict", reason, details };
}

/** A pull request carries no history entry, with which any two of them would conflict. */
async function commitOf(runContext: RunContext, changeSet: CheckedChangeSet, merged: string): Promise<string> {
  const { origin, base, entry, onto, work, remote } = changeSet;
  if (remote) {
    if ((await countCommits(origin, [onto, `^${work}`])) === 0) return work;
    const message = await commitMessageOf(runContext.run, `Merge ${base.name} into ${entry.branch}`);
    return commitIn(origin, { tree: merged, parents: [work, onto], message });
  }
  if (merged === (await treeAt(origin, onto)) && (await isRecorded(runContext, changeSet))) return onto;
  const tree = await withHistoryEntries(runContext, changeSet, merged);
  const message = await commitMessageOf(
    runContext.run,
    `Merge ${runContext.run.record.id}: ${runContext.run.record.title}`,
  );
  return commitIn(origin, { tree, parents: [onto, work], message });
}

async function mergeAndCheckApprovals(
  runContext: RunContext,
  changeSet: DeliveryChangeSet,
  options: Options,
): Promise<CheckedChangeSet> {
  // The base is "ours", as in a `git merge` there, so that a merge driver which keeps our side keeps the base's.
  const merge = await mergeCommits(changeSet.origin, changeSet.onto, changeSet.work);
  const merged = merge.conflicts.length === 0 ? merge.tree : undefined;
  return { ...changeSet, merge, ...(await checkApprovals(runContext, changeSet, merged, options)) };
}

async function commitOrResolve(
  runContext: RunContext,
  changeSet: CheckedChangeSet,
  strategy: DeliveryStrategy,
  options: Options,
): Promise<CheckedChangeSet> {
  const { changed, merge, onto } = changeSet;
  if (changed.length === 0) return { ...changeSet, commit: onto };
  if (merge.conflicts.length === 0) return { ...changeSet, commit: await commitOf(runContext, changeSet, merge.tree) };
  const resolved = await strategy.resolve?.(changeSet, merge);
  if (typeof resolved !== "object") return { ...changeSet, need: conflictNeed(changeSet, merge.conflicts, resolved) };
  const again = await mergeAndCheckApprovals(runContext, resolved, options);
  return again.need ? again : commitOrResolve(runContext, again, strategy, options);
}

/** `advanceBranch` refuses this too, but only after the gates, and after other repositories have been shipped. */
async function refuseToOverwrite({ origin, base, commit, remote }: CheckedChangeSet): Promise<void> {
  if (remote || !commit) return;
  requireAtRest(origin, base.name);
  const top = base.worktree;
  if (!top || !fs.existsSync(top)) return;
  const there = { top, folder: top, prefix: "." };
  const [edited, coming] = await Promise.all([
    pathsChangedSince(there, base.tip).then((paths) => new Set(paths)),
    changesBetween({ ...origin, prefix: "." }, base.tip, commit),
  ]);
  const files = coming.flatMap((change) => (edited.has(change.path) ? change.path : []));
  if (files.length === 0) return;
  throw new ContextsError("edited", `the merge would overwrite uncommitted work in \`${top}\`: ${quoteAll(files)}`, {
    hint: "commit or stash the work there, and run the command again",
  });
}

async function check(runContext: RunContext, strategy: DeliveryStrategy, options: Options): Promise<Delivery> {
  const changeSets: CheckedChangeSet[] = [];
  const needs = (): Need[] => changeSets.flatMap(({ need }) => need ?? []);
  for (const changeSet of await strategy.gather()) {
    changeSets.push(await mergeAndCheckApprovals(runContext, changeSet, options));
  }
  if (needs().length > 0) return { changeSets, gates: [], needs: needs() };
  for (const [index, changeSet] of changeSets.entries()) {
    changeSets[index] = await commitOrResolve(runContext, changeSet, strategy, options);
  }
  if (needs().length > 0) return { changeSets, gates: [], needs: needs() };
  for (const changeSet of changeSets) await refuseToOverwrite(changeSet);

  const commits = new Map(
    runContext.run.record.repositories.map(({ id, tip, shipped }) => [id, shipped?.commit ?? tip]),
  );
  for (const { entry, commit } of changeSets) commits.set(entry.id, commit as string);
  const changed = changeSets.flatMap((changeSet) => (changeSet.changed.length > 0 ? changeSet.entry.id : []));
  return { changeSets, ...(await runDeliveryGates(runContext, { commits, changed, dryRun: options.dryRun })) };
}

async function hasMoved({ origin, base, remote }: DeliveryChangeSet): Promise<boolean> {
  return !remote && !sameData(await findBranch(origin, base.name), base);
}

async function checkAndPublish(
  runContext: RunContext,
  strategy: DeliveryStrategy,
  options: Options,
): Promise<Delivery> {
  for (let round = 1; round <= MOST_ROUNDS; round++) {
    const delivery = await check(runContext, strategy, options);
    runContext.run.record.needsHuman = delivery.needs;
    if (delivery.needs.length > 0) return delivery;
    stopIfCancelled(runContext);
    if ((await Promise.all(delivery.changeSets.map(hasMoved))).includes(true)) {
      reportProgress(runContext, "The base has moved meanwhile, so the work is checked again");
      continue;
    }
    for (const changeSet of delivery.changeSets.filter(({ changed }) => changed.length > 0)) {
      await strategy.handOver(changeSet, changeSet.commit as string);
      saveRun(runContext.run);
      if (!changeSet.remote) await recordPrivately(runContext, changeSet);
    }
    return delivery;
  }
  throw new ContextsError("busy", "the base moves on faster than the gates run", { hint: "try again later" });
}

/** Deliveries into one repository take turns. All take their repositories in one order, so none waits in a circle. */
export async function deliver(runContext: RunContext, strategy: DeliveryStrategy, options: Options): Promise<Delivery> {
  const { run, approvedPlan } = runContext;
  if (options.dryRun) return check(runContext, strategy, options);
  const turns = approvedPlan.repositories
    .filter(({ charter }) => charter)
    .map((one) =>
      path.join(fs.realpathSync(gitFoldersOf(projectAt(run.storage, one).checkout).common), "contexts-delivery"),
    );
  const onWaiting = (): void => reportProgress(runContext, "Waiting for another delivery");
  const holding = ([folder, ...rest]: readonly string[]): Promise<Delivery> =>
    folder
      ? withMutex({ folder, what: "the base", onWaiting, patienceMs: Number.POSITIVE_INFINITY }, () => holding(rest))
      : checkAndPublish(runContext, strategy, options);
  try {
    return await holding(turns.sort());
  } finally {
    saveRun(run);
    ifPossible(() => fs.rmdirSync(runWorktreesFolderOf(run)));
  }
}
