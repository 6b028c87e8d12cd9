/** Questions about the history of the user's checkout. */

import path from "node:path";
import { ContextsError } from "../../base/error.js";
import { readIfPresent, statOf } from "../../base/files.js";
import { shellWord } from "../../base/shell.js";
import { quoteAll } from "../../base/words.js";
import { type Checkout, gitFoldersOf } from "./checkout.js";
import { git } from "./command.js";

export const UNSHALLOW = "fetch the history with `git fetch --unshallow`, or `fetch-depth: 0` in GitHub Actions";

export function requireCheckout(checkout: Checkout | undefined, need: string): Checkout {
  if (checkout) return checkout;
  throw new ContextsError("usage", `${need} needs a git repository, and this folder is in none`, {
    hint: "run it in a checkout, or make this folder one with `git init`",
  });
}

export async function findCommit(checkout: Checkout, revision: string): Promise<string | undefined> {
  return (await git(checkout, ["rev-parse", "--verify", "--end-of-options", `${revision}^{commit}`]).lines())[0];
}

export async function headCommit(checkout: Checkout): Promise<string> {
  const commit = await findCommit(checkout, "HEAD");
  if (commit) return commit;
  // If git refuses the repository itself, its own words are the cause.
  await git(checkout, ["rev-parse", "--git-dir"]).run();
  throw new ContextsError("missing-ref", "this branch has no commit yet, so there is nothing to compare with", {
    hint: "commit the manifest, the lock and the installed files first",
  });
}

/** The names that a default branch usually has here. */
export async function usualBranchNames(checkout: Checkout): Promise<string[]> {
  return [...new Set(["main", "master", ...(await git(checkout, ["config", "init.defaultBranch"]).lines())])];
}

/** The full names of the refs that exist, in the order given. A symbolic ref gives the ref that it leads to. */
async function existingRefs(checkout: Checkout, prefix: string, names: readonly string[]): Promise<string[]> {
  const refs = names.map((name) => prefix + name);
  const lines = await git(checkout, ["for-each-ref", "--format=%(refname) %(symref)", ...refs]).lines();
  const targets = new Map(lines.map((line) => line.split(" ")).map(([ref, target]) => [ref, target || ref]));
  return refs.flatMap((ref) => targets.get(ref) ?? []);
}

/**
 * The branch that `origin` calls its default, or else each with a usual name: those of `origin`, if it has any. The
 * names are full, so that no git tag or local branch of the same short name is taken for one.
 */
export async function defaultBranches(checkout: Checkout): Promise<string[]> {
  const declared = await existingRefs(checkout, "refs/remotes/origin/", ["HEAD"]);
  if (declared.length > 0) return declared;
  const names = await usualBranchNames(checkout);
  const remote = await existingRefs(checkout, "refs/remotes/origin/", names);
  return remote.length > 0 ? remote : existingRefs(checkout, "refs/heads/", names);
}

/** The full name of the likeliest default branch. */
export async function defaultBranch(checkout: Checkout): Promise<string | undefined> {
  return (await defaultBranches(checkout))[0];
}

/** Git only warns of a name that several refs have, and then prefers a tag to a branch (gitrevisions(7)). */
export async function refuseAmbiguousBase(checkout: Checkout, base: string): Promise<void> {
  const args = ["rev-parse", "--verify", "--end-of-options", base];
  const { stderr } = await git(checkout, args, { settings: ["core.warnAmbiguousRefs=true"] }).output();
  const name = /refname '(.+)' is ambiguous/.exec(stderr)?.[1];
  if (name === undefined) return;
  const refs = await existingRefs(checkout, "refs/", [`heads/${name}`, `remotes/${name}`, `tags/${name}`, name]);
  throw new ContextsError("missing-ref", `\`${name}\` is ambiguous: it may mean ${quoteAll(refs)}`, {
    hint: `give the full name, as in \`--base ${shellWord(refs[0] ?? name)}\``,
  });
}

export function isShallow(checkout: Checkout): boolean {
  return statOf(path.join(gitFoldersOf(checkout).common, "shallow")) !== undefined;
}

/** The commits that an unfinished merge brings in. */
export function mergeHeads(checkout: Checkout): string[] {
  return readIfPresent(path.join(gitFoldersOf(checkout).own, "MERGE_HEAD"))?.match(/^[\da-f]{40,}/gm) ?? [];
}

/** The tree that git makes of a merge by itself, conflict markers included. `undefined` before git 2.38. */
export async function mergedTree(checkout: Checkout, ours: string, theirs: string): Promise<string | undefined> {
  const { stdout } = await git(checkout, ["merge-tree", "--write-tree", ours, theirs]).output();
  return /^[\da-f]{40,}/.exec(stdout.toString())?.[0];
}

/** The commit at which `HEAD` left `base`; with `merging`, at which its merge with those commits will have. */
export async function mergeBase(checkout: Checkout, base: string, merging: readonly string[] = []): Promise<string> {
  const [commit] = await git(checkout, ["merge-base", "--end-of-options", base, "HEAD", ...merging]).lines();
  if (commit && !(await isCutOff(checkout, base, commit))) return commit;
  await headCommit(checkout);
  if (isShallow(checkout)) {
    const message = `this clone is shallow, and lacks the history from \`${base}\` to \`HEAD\``;
    throw new ContextsError("missing-ref", message, { hint: UNSHALLOW });
  }
  const fault = (await findCommit(checkout, base)) ? "shares no history with `HEAD`" : "is no commit here";
  throw new ContextsError("missing-ref", `\`${base}\` ${fault}`, {
    hint: "check its name, or get it with `git fetch`",
  });
}

/** Where history ends before it reaches the common commit, a nearer one may be missing. */
async function isCutOff(checkout: Checkout, base: string, common: string): Promise<boolean> {
  if (!isShallow(checkout)) return false;
  const args = ["rev-list", "--max-parents=0", "--end-of-options", base, "HEAD", `^${common}`, "--"];
  return (await git(checkout, args).text()) !== "";
}

/** What differs between a commit and the working tree, both ends of a rename and new files included. */
export async function pathsChangedSince(checkout: Checkout, commit: string): Promise<string[]> {
  const listings = await Promise.all([
    git(checkout.folder, ["diff", "--name-only", "-z", "--no-renames", "--relative", commit, "--"]).paths(),
    git(checkout.folder, ["ls-files", "-z", "--others", "--exclude-standard"]).paths(),
  ]);
  return [...new Set(listings.flat())].sort();
}

/** False too for a commit that this clone lacks. */
export async function isInHistory(checkout: Checkout, commit: string, of: string): Promise<boolean> {
  return (await git(checkout.folder, ["merge-base", "--is-ancestor", commit, of]).tryText()) !== undefined;
}

/** How many commits `revisions` select, as in `git rev-list`. */
export async function countCommits(checkout: Checkout, revisions: readonly string[]): Promise<number> {
  return Number(await git(checkout, ["rev-list", "--count", ...revisions, "--"]).line());
}
