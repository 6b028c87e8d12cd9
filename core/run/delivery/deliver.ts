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
import { whileHolding } from "../../base/hold.js";
import { sameData } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";
import { changesBetween } from "../../contract/check/changes.js";
import { findBranch, requireAtRest } from "../../git/branches.js";
import { gitFoldersOf } from "../../git/checkout.js";
import { countCommits, pathsChangedSince } from "../../git/history.js";
import { commitIn, type Merge, mergeCommits, treeAt } from "../../git/trees.js";
import { messageOf } from "../commit-message.js";
import { desksOf } from "../desk.js";
import { saveRun } from "../records.js";
import { announce, type Shift } from "../shift.js";
import { projectAt } from "../site.js";
import { type Consent, clear, needIdOf } from "./clearance.js";
import { runGates, stopIfCancelled } from "./gates.js";
import { isRecorded, recordPrivately, withEntries } from "./history.js";
import { type Destination, type Parcel } from "./parcel.js";

export interface Checked extends Parcel {
  readonly changed: readonly string[];
  /** What git makes of the work and `onto`. */
  readonly merge: Merge;
  /** The work with the base brought in. Absent if there is a `need`. */
  readonly commit?: string;
}

export interface Courier {
  /** The work as it stands now. */
  gather(): Promise<readonly Parcel[]>;
  /** The work with a conflict resolved, or why it is not. */
  resolve?(parcel: Parcel, merge: Merge): Promise<Parcel | string>;
  /** Called for each parcel with changes, once all have passed. */
  handOver(parcel: Checked, commit: string): Promise<void>;
}

export interface Delivery {
  readonly parcels: readonly Checked[];
  readonly gates: DeliveryGate[];
  readonly needs: Need[];
}

type Options = Consent & { readonly dryRun?: boolean };

const MOST_ROUNDS = 5;

export function conflictNeed(destination: Destination, files: readonly string[], note?: string): Need {
  const reason = `the work conflicts with \`${destination.base.name}\``;
  const details = [...files.map((file) => `\`${file}\``), ...(note ? [note] : [])];
  return { id: needIdOf(destination, "merge"), kind: "conflict", reason, details };
}

/** A pull request carries no history entry, with which any two of them would conflict. */
async function commitOf(shift: Shift, parcel: Checked, merged: string): Promise<string> {
  const { origin, base, entry, onto, work, remote } = parcel;
  if (remote) {
    if ((await countCommits(origin, [onto, `^${work}`])) === 0) return work;
    const message = await messageOf(shift.run, `Merge ${base.name} into ${entry.branch}`);
    return commitIn(origin, { tree: merged, parents: [work, onto], message });
  }
  if (merged === (await treeAt(origin, onto)) && (await isRecorded(shift, parcel))) return onto;
  const tree = await withEntries(shift, parcel, merged);
  const message = await messageOf(shift.run, `Merge ${shift.run.record.id}: ${shift.run.record.title}`);
  return commitIn(origin, { tree, parents: [onto, work], message });
}

async function mergeAndClear(shift: Shift, parcel: Parcel, options: Options): Promise<Checked> {
  // The base is "ours", as in a `git merge` there, so that a merge driver which keeps our side keeps the base's.
  const merge = await mergeCommits(parcel.origin, parcel.onto, parcel.work);
  const merged = merge.conflicts.length === 0 ? merge.tree : undefined;
  return { ...parcel, merge, ...(await clear(shift, parcel, merged, options)) };
}

async function commitOrResolve(shift: Shift, parcel: Checked, courier: Courier, options: Options): Promise<Checked> {
  const { changed, merge, onto } = parcel;
  if (changed.length === 0) return { ...parcel, commit: onto };
  if (merge.conflicts.length === 0) return { ...parcel, commit: await commitOf(shift, parcel, merge.tree) };
  const resolved = await courier.resolve?.(parcel, merge);
  if (typeof resolved !== "object") return { ...parcel, need: conflictNeed(parcel, merge.conflicts, resolved) };
  const again = await mergeAndClear(shift, resolved, options);
  return again.need ? again : commitOrResolve(shift, again, courier, options);
}

/** `advanceBranch` refuses this too, but only after the gates, and after other repositories have been shipped. */
async function refuseToOverwrite({ origin, base, commit, remote }: Checked): Promise<void> {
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

async function check(shift: Shift, courier: Courier, options: Options): Promise<Delivery> {
  const parcels: Checked[] = [];
  const needs = (): Need[] => parcels.flatMap(({ need }) => need ?? []);
  for (const parcel of await courier.gather()) parcels.push(await mergeAndClear(shift, parcel, options));
  if (needs().length > 0) return { parcels, gates: [], needs: needs() };
  for (const [index, parcel] of parcels.entries()) {
    parcels[index] = await commitOrResolve(shift, parcel, courier, options);
  }
  if (needs().length > 0) return { parcels, gates: [], needs: needs() };
  for (const parcel of parcels) await refuseToOverwrite(parcel);

  const commits = new Map(shift.run.record.repositories.map(({ id, tip, shipped }) => [id, shipped?.commit ?? tip]));
  for (const { entry, commit } of parcels) commits.set(entry.id, commit as string);
  const changed = parcels.flatMap((parcel) => (parcel.changed.length > 0 ? parcel.entry.id : []));
  return { parcels, ...(await runGates(shift, { commits, changed, dryRun: options.dryRun })) };
}

async function hasMoved({ origin, base, remote }: Parcel): Promise<boolean> {
  return !remote && !sameData(await findBranch(origin, base.name), base);
}

async function checkAndHandOver(shift: Shift, courier: Courier, options: Options): Promise<Delivery> {
  for (let round = 1; round <= MOST_ROUNDS; round++) {
    const delivery = await check(shift, courier, options);
    shift.run.record.needsHuman = delivery.needs;
    if (delivery.needs.length > 0) return delivery;
    stopIfCancelled(shift);
    if ((await Promise.all(delivery.parcels.map(hasMoved))).includes(true)) {
      announce(shift, "The base has moved meanwhile, so the work is checked again");
      continue;
    }
    for (const parcel of delivery.parcels.filter(({ changed }) => changed.length > 0)) {
      await courier.handOver(parcel, parcel.commit as string);
      saveRun(shift.run);
      if (!parcel.remote) await recordPrivately(shift, parcel);
    }
    return delivery;
  }
  throw new ContextsError("busy", "the base moves on faster than the gates run", { hint: "try again later" });
}

/** Deliveries into one repository take turns. All take their repositories in one order, so none waits in a circle. */
export async function deliver(shift: Shift, courier: Courier, options: Options): Promise<Delivery> {
  const { run, terms } = shift;
  if (options.dryRun) return check(shift, courier, options);
  const turns = terms.repositories
    .filter(({ charter }) => charter)
    .map((one) =>
      path.join(fs.realpathSync(gitFoldersOf(projectAt(run.home, one).checkout).common), "contexts-delivery"),
    );
  const onWaiting = (): void => announce(shift, "Waiting for another delivery");
  const holding = ([folder, ...rest]: readonly string[]): Promise<Delivery> =>
    folder
      ? whileHolding({ folder, what: "the base", onWaiting, patienceMs: Number.POSITIVE_INFINITY }, () => holding(rest))
      : checkAndHandOver(shift, courier, options);
  try {
    return await holding(turns.sort());
  } finally {
    saveRun(run);
    ifPossible(() => fs.rmdirSync(desksOf(run)));
  }
}
