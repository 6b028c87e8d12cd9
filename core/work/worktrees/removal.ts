/**
 * Every removal or reset of a worktree or a branch goes through this file. `findLosses` compares it with its baseline,
 * and the removal goes ahead only if each difference is saved under a ref or may be deleted.
 */
import fs from "node:fs";
import path from "node:path";
import { isFolder, statOf } from "../../base/files.js";
import { chainTo, isWithin, relativePath } from "../../base/paths.js";
import { count, quoteAll } from "../../base/words.js";
import { CONTEXTS_FOLDER } from "../../install/disk/layout.js";
import { type Branch, deleteBranch } from "../../sources/git/branches.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { git } from "../../sources/git/command.js";
import { countCommits, mergeHeads } from "../../sources/git/history.js";
import { autostashes } from "../../sources/git/operations.js";
import { pointersIn } from "../../sources/git/submodules.js";
import { nestedIn, pathsBetween, snapshotTree, treeAt } from "../../sources/git/trees.js";
import { findWorktree, isLocked, removeWorktree } from "../../sources/git/worktrees.js";
import { keepUnderRef, type WorktreeBaseline } from "./baseline.js";
import { untrackedIn } from "./untracked.js";

/** A worktree, a branch, or both. */
export interface RemovalTarget {
  readonly origin: Checkout;
  readonly top?: string;
  readonly branch?: Branch;
  readonly baseline: WorktreeBaseline;
  /** The worktree is only reset to this commit, so untracked files stay unless they are in its way. */
  readonly resetTo?: string;
}

/** Paths are from the project's root. */
export interface Losses {
  readonly commits: number;
  readonly uncommitted: readonly string[];
  /** What no commit can hold: other repositories, work in submodules, and ignored files. */
  readonly leftovers: readonly string[];
  /** Those of `leftovers` that the project's own `.gitignore` files match. */
  readonly ignored: readonly string[];
  /** Makes a commit that holds `commits` and `uncommitted`. Absent if there are none. */
  readonly work?: { readonly tree: string; readonly parents: readonly string[] };
}

export interface RemovalPolicy {
  /** Work that a commit can hold is put under a ref of this name. Without one, such work prevents the removal. */
  readonly keepAs?: string;
  /** The leftovers that may be deleted. `everything` is for a folder that was given to nobody, or for `--force`. */
  readonly discard?: readonly string[] | "ignored" | "everything";
}

export interface Removal {
  /** Why it must stay, to follow its name in a sentence. */
  readonly refusal?: string;
  readonly losses: Losses;
  readonly keptAt?: string;
}

const NO_LOSSES: Losses = { commits: 0, uncommitted: [], leftovers: [], ignored: [] };

/** Lists a path that git cannot read as a worktree. */
function entriesOf(top: string | undefined): string[] {
  if (!top || !statOf(top)) return [];
  if (!isFolder(top)) return [path.basename(top)];
  return fs.readdirSync(top).filter((name) => name !== ".git" || isFolder(path.join(top, name)));
}

/** Tells whether a checkout of `commit` would write to, above or below a path. It leaves submodules alone. */
async function inTheWayOf(origin: Checkout, commit: string): Promise<(file: string) => boolean> {
  const listed = await git(origin, ["ls-tree", "-r", "--name-only", "-z", commit]).paths();
  const submodules = await pointersIn(origin, commit);
  const files = new Set(listed.filter((file) => !submodules.has(file)));
  const folders = new Set([...files].flatMap(chainTo));
  return (file) => folders.has(file) || chainTo(file).some((above) => files.has(above));
}

type LossesOnDisk = Pick<Losses, "uncommitted" | "leftovers" | "ignored"> & { readonly tree: string };

async function lossesOnDisk({ origin, baseline, resetTo }: RemovalTarget, worktree: Checkout): Promise<LossesOnDisk> {
  const nested = await nestedIn(worktree);
  const tree = await snapshotTree(worktree, nested);
  // Git prunes a tree that no commit holds after some weeks.
  const [merged] = baseline.files
    ? await git(origin, ["rev-parse", "--verify", `${baseline.files}^{tree}`]).lines()
    : [];
  const [changed, { submodules, ignored, excluded }, isAffected] = await Promise.all([
    pathsBetween(worktree, merged ?? "HEAD", tree),
    untrackedIn(worktree, tree, { ...baseline, start: merged ?? baseline.start }),
    resetTo ? inTheWayOf(origin, resetTo) : () => true,
  ]);
  const named = (files: readonly string[]): string[] =>
    files.map((file) => relativePath(origin.prefix, file)).filter((file) => file !== baseline.taskFile);
  const lost = (files: readonly string[]): string[] =>
    named(files.filter(isAffected)).filter((file) => !isWithin(CONTEXTS_FOLDER, file));
  const leftovers = lost([...nested, ...submodules, ...excluded, ...ignored]);
  return { tree, uncommitted: named(changed), leftovers, ignored: lost(ignored) };
}

/** What would be lost if the target went now. It changes nothing. */
export async function findLosses(target: RemovalTarget): Promise<Losses> {
  const { origin, top, branch, baseline } = target;
  const worktree = findWorktree(origin, top);
  const head = worktree ? await git(worktree, ["rev-parse", "--verify", "HEAD^{commit}"]).lines() : [];
  const pending = worktree ? [...head, ...mergeHeads(worktree), ...autostashes(worktree)] : [];
  const parents = [...pending, ...(branch ? [branch.tip] : [])];
  const [commits, disk] = await Promise.all([
    parents.length > 0 ? countCommits(origin, ["--ignore-missing", ...parents, "--not", ...baseline.history]) : 0,
    worktree && head.length > 0 ? lossesOnDisk(target, worktree) : undefined,
  ]);
  const { uncommitted, leftovers, ignored } = disk ?? { ...NO_LOSSES, leftovers: entriesOf(top) };
  const losses = { commits, uncommitted, leftovers, ignored };
  if (commits === 0 && uncommitted.length === 0) return losses;
  return { ...losses, work: { tree: disk?.tree ?? (await treeAt(origin, parents[0] as string)), parents } };
}

/** Returns `undefined` if there is nothing that a commit could hold. */
export function describeUnmergedWork({ commits, uncommitted }: Losses): string | undefined {
  const parts = [
    ...(commits > 0 ? [count(commits, "unmerged commit")] : []),
    ...(uncommitted.length > 0 ? [`uncommitted work in ${quoteAll(uncommitted)}`] : []),
  ];
  return parts.join(" and ") || undefined;
}

/** Decides whether a target may go. It changes nothing. */
export async function planRemoval(target: RemovalTarget, policy: RemovalPolicy = {}): Promise<Removal> {
  const { keepAs, discard = [] } = policy;
  const worktree = findWorktree(target.origin, target.top);
  if (worktree && !target.resetTo && isLocked(worktree)) return { refusal: "is locked", losses: NO_LOSSES };
  if (discard === "everything") return { losses: NO_LOSSES };
  const losses = await findLosses(target);
  const expendable = new Set(discard === "ignored" ? losses.ignored : discard);
  const leftovers = losses.leftovers.filter((file) => !expendable.has(file));
  const reasons = [
    ...(losses.work && !keepAs ? [describeUnmergedWork(losses)] : []),
    ...(leftovers.length > 0 ? [quoteAll(leftovers)] : []),
  ];
  return reasons.length > 0 ? { refusal: `holds work that is not merged: ${reasons.join("; ")}`, losses } : { losses };
}

/** Unless there is a `refusal`, the target can now be removed or reset. */
export async function backUpBeforeRemoval(target: RemovalTarget, policy: RemovalPolicy = {}): Promise<Removal> {
  const removal = await planRemoval(target, policy);
  const { work } = removal.losses;
  if (removal.refusal || !work || !policy.keepAs) return removal;
  return { ...removal, keptAt: await keepUnderRef(target.origin, policy.keepAs, work) };
}

/** With a `refusal`, nothing has changed. */
export async function removeTarget(target: RemovalTarget, policy?: RemovalPolicy): Promise<Removal> {
  const { origin, top, branch } = target;
  const removal = await backUpBeforeRemoval(target, policy);
  if (removal.refusal) return removal;
  if (top) await removeWorktree(origin, top);
  if (branch) await deleteBranch(origin, branch);
  return removal;
}
