/** A desk is a folder of fresh worktrees for one attempt: one for each repository of its units, and those they need. */
import fs from "node:fs";
import path from "node:path";
import type { Attempt } from "../../schema/generated/run.js";
import { ContextsError } from "../base/error.js";
import { ifPossible } from "../base/files.js";
import { quoteAll } from "../base/words.js";
import type { Checkout } from "../git/checkout.js";
import { gitLine } from "../git/literal.js";
import { addWorktree, checkoutAt, findWorktree } from "../git/worktrees.js";
import { runCommand } from "./command.js";
import { markWorktree } from "./home.js";
import { baselineOf, noteReady, noteStart } from "./keep.js";
import type { Run } from "./records.js";
import { type Allowance, remove, type Target } from "./removal.js";
import type { Shift } from "./shift.js";
import { projectAt } from "./site.js";
import { reachOf, repositoriesOf, type SealedRepo, type Terms } from "./terms.js";

export interface Seat {
  readonly repository: SealedRepo;
  /** The user's own. */
  readonly origin: Checkout;
  readonly worktree: Checkout;
}

export interface Desk {
  readonly folder: string;
  /** The project in its one worktree; or, for units of several repositories, `folder`. */
  readonly cwd: string;
  readonly seats: readonly Seat[];
}

/** Commits by repository. */
export type Commits = ReadonlyMap<string, string>;

export const desksOf = ({ home, record }: Run): string => path.join(home.desks, record.id);

export const deskFolderOf = (run: Run, { logs }: Attempt): string => path.join(desksOf(run), path.basename(logs));

export function deskOf(run: Run, terms: Terms, units: readonly string[], attempt: Attempt): Desk {
  const folder = deskFolderOf(run, attempt);
  const seats = reachOf(terms, units).map((repository) => {
    const origin = projectAt(run.home, repository).checkout;
    return { repository, origin, worktree: checkoutAt(origin, path.join(folder, repository.name)) };
  });
  const [only, other] = repositoriesOf(terms, units);
  const seat = other ? undefined : seats.find(({ repository }) => repository === only);
  return { folder, cwd: seat?.worktree.folder ?? folder, seats };
}

/** The run's merged work so far; for a repository that it only depends on, the main branch. */
export async function tipsAt({ record }: Run, { seats }: Desk): Promise<Commits> {
  const tips = seats.map(async ({ repository: { id, mainBranch }, origin }): Promise<[string, string]> => {
    const tip = record.repositories.find((worked) => worked.id === id)?.tip;
    return [id, tip ?? (await gitLine(origin, ["rev-parse", "--verify", "--end-of-options", mainBranch ?? "HEAD"]))];
  });
  return new Map(await Promise.all(tips));
}

/** Makes a new worktree ready for work. `logs` is a folder. */
export async function equip(shift: Shift, { repository, origin, worktree }: Seat, logs: string): Promise<void> {
  markWorktree(worktree, shift.run.home, shift.run.record.id);
  await shift.furnish(origin.folder, worktree.folder);
  if (!repository.setup) return;
  const log = path.join(logs, `setup-${repository.name}.log`);
  const { passed, outcome, tail } = await runCommand(shift, repository.setup, worktree.folder, log);
  if (!passed) throw new ContextsError("filesystem", `${outcome}\n${tail}`.trim(), { hint: `the log is \`${log}\`` });
}

export async function setUpDesk(shift: Shift, { seats }: Desk, commits: Commits, attempt: Attempt): Promise<void> {
  for (const { repository, origin, worktree } of seats) {
    const start = commits.get(repository.id) as string;
    noteStart(await addWorktree(origin, worktree.top, start), start);
  }
  for (const seat of seats) await equip(shift, seat, path.join(shift.run.folder, attempt.logs));
  for (const { worktree } of seats) noteReady(worktree);
}

export function worktreeTarget(origin: Checkout, top: string): Target {
  return { origin, top, baseline: baselineOf(findWorktree(origin, top)) };
}

/** An agent's unmerged files go under a ref that is named for its folder. What the project ignores is build output. */
export function agentAllowance(folder: string): Allowance {
  return { keepAs: `${path.basename(path.dirname(folder))}-${path.basename(folder)}`, discard: "ignored" };
}

/** Removes the worktrees that can go. Returns a line for each thing that was not merged, to tell the user. */
export async function clearDesk(
  { folder, seats }: { readonly folder: string; readonly seats: readonly Omit<Seat, "repository">[] },
  allowance = agentAllowance(folder),
): Promise<string[]> {
  const notes: string[] = [];
  for (const { origin, worktree } of seats) {
    const { refusal, keptAt, losses } = await remove(worktreeTarget(origin, worktree.top), allowance);
    if (keptAt) notes.push(`Kept the unmerged work of \`${path.basename(folder)}\` at ${keptAt}`);
    if (refusal) notes.push(`Kept \`${worktree.top}\`, which ${refusal}`);
    else if (losses.ignored.length > 0) {
      notes.push(`Deleted ${quoteAll(losses.ignored)} of \`${path.basename(folder)}\`, which the project ignores`);
    }
  }
  const beside = (ifPossible(() => fs.readdirSync(folder)) ?? []).filter(
    (name) => !seats.some(({ worktree }) => path.basename(worktree.top) === name),
  );
  if (beside.length > 0) notes.push(`Kept ${quoteAll(beside)} in \`${folder}\`, outside any repository`);
  ifPossible(() => fs.rmdirSync(folder));
  return notes;
}
