/** Questions about the history of the user's checkout. */

import path from "node:path";
import { ContextsError } from "../../base/error.js";
import { readIfPresent, statOf } from "../../base/files.js";
import { shellWord } from "../../base/shell.js";
import { quoteAll } from "../../base/words.js";
import { type Checkout, gitFoldersOf, gitOutput, requireGitOutput, splitPaths } from "./checkout.js";
import { strictGit, strictGitLine, strictGitLines, tryStrictGit } from "./strict.js";

export const UNSHALLOW = "fetch the history with `git fetch --unshallow`, or `fetch-depth: 0` in GitHub Actions";

export function requireCheckout(checkout: Checkout | undefined, need: string): Checkout {
  if (checkout) return checkout;
  throw new ContextsError("usage", `${need} needs a git repository, and this folder is in none`, {
    hint: "run it in a checkout, or make this folder one with `git init`",
  });
}

export async function headCommit(checkout: Checkout): Promise<string> {
  const [commit] = await strictGitLines(checkout, ["rev-parse", "--verify", "HEAD^{commit}"]);
  if (commit) return commit;
  // If git refuses the repository itself, its own words are the cause.
  await strictGit(checkout, ["rev-parse", "--git-dir"]);
  throw new ContextsError("missing-ref", "this branch has no commit yet, so there is nothing to compare with", {
    hint: "commit the manifest, the lock and the installed files first",
  });
}

/** The names that a default branch usually has here. */
export async function usualBranchNames(checkout: Checkout): Promise<string[]> {
  return [...new Set(["main", "master", ...(await strictGitLines(checkout, ["config", "init.defaultBranch"]))])];
}

/** Those of these full names that exist, in their order. A symbolic ref gives the ref that it leads to. */
async function existingRefs(checkout: Checkout, names: readonly string[]): Promise<string[]> {
  const lines = await strictGitLines(checkout, ["for-each-ref", "--format=%(refname) %(symref)", ...names]);
  return names.flatMap(
    (name) =>
      lines
        .find((line) => line.startsWith(`${name} `))
        ?.trim()
        .split(" ")
        .at(-1) ?? [],
  );
}

/**
 * The branch that `origin` calls its default, or else each with a usual name: those of `origin`, if it has any. The
 * names are full, so that no git tag or local branch of the same short name is taken for one.
 */
export async function defaultBranches(checkout: Checkout): Promise<string[]> {
  const declared = await existingRefs(checkout, ["refs/remotes/origin/HEAD"]);
  if (declared.length > 0) return declared;
  const names = await usualBranchNames(checkout);
  const under = (prefix: string): Promise<string[]> =>
    existingRefs(
      checkout,
      names.map((name) => prefix + name),
    );
  const remote = await under("refs/remotes/origin/");
  return remote.length > 0 ? remote : under("refs/heads/");
}

/** The full name of the likeliest default branch. */
export async function defaultBranch(checkout: Checkout): Promise<string | undefined> {
  return (await defaultBranches(checkout))[0];
}

/** Git only warns of a name that several refs have, and then prefers a tag to a branch (gitrevisions(7)). */
export async function refuseAmbiguousBase(checkout: Checkout, base: string): Promise<void> {
  const args = ["rev-parse", "--verify", "--end-of-options", base];
  const { stderr } = await tryStrictGit(checkout, args, { settings: ["core.warnAmbiguousRefs=true"] });
  const name = /refname '(.+)' is ambiguous/.exec(stderr)?.[1];
  if (name === undefined) return;
  const refs = await existingRefs(
    checkout,
    ["heads/", "remotes/", "tags/", ""].map((kind) => `refs/${kind}${name}`),
  );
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
  const { stdout } = await tryStrictGit(checkout, ["merge-tree", "--write-tree", ours, theirs]);
  return /^[\da-f]{40,}/.exec(stdout.toString())?.[0];
}

/** The commit at which `HEAD` left `base`; with `merging`, at which its merge with those commits will have. */
export async function mergeBase(checkout: Checkout, base: string, merging: readonly string[] = []): Promise<string> {
  const [commit] = await strictGitLines(checkout, ["merge-base", "--end-of-options", base, "HEAD", ...merging]);
  if (commit && !(await isCutOff(checkout, base, commit))) return commit;
  await headCommit(checkout);
  if (isShallow(checkout)) {
    throw new ContextsError(
      "missing-ref",
      `this clone is shallow, and lacks the history from \`${base}\` to \`HEAD\``,
      { hint: UNSHALLOW },
    );
  }
  const [known] = await strictGitLines(checkout, ["rev-parse", "--verify", "--end-of-options", `${base}^{commit}`]);
  throw new ContextsError(
    "missing-ref",
    `\`${base}\` ${known ? "shares no history with `HEAD`" : "is no commit here"}`,
    { hint: "check its name, or get it with `git fetch`" },
  );
}

/** Where history ends before it reaches the common commit, a nearer one may be missing. */
async function isCutOff(checkout: Checkout, base: string, common: string): Promise<boolean> {
  if (!isShallow(checkout)) return false;
  const ends = await strictGit(checkout, [
    "rev-list",
    "--max-parents=0",
    "--end-of-options",
    base,
    "HEAD",
    `^${common}`,
    "--",
  ]);
  return ends.length > 0;
}

/** What differs between a commit and the working tree, both ends of a rename and new files included. */
export async function pathsChangedSince(checkout: Checkout, commit: string): Promise<string[]> {
  const listings = await Promise.all([
    requireGitOutput(checkout, ["diff", "--name-only", "-z", "--no-renames", "--relative", commit, "--"]),
    requireGitOutput(checkout, ["ls-files", "-z", "--others", "--exclude-standard"]),
  ]);
  return [...new Set(listings.flatMap(splitPaths))].sort();
}

/** False too for a commit that this clone lacks. */
export async function isInHistory(checkout: Checkout, commit: string, of: string): Promise<boolean> {
  return (await gitOutput(checkout, ["merge-base", "--is-ancestor", commit, of])) !== undefined;
}

/** How many commits `revisions` select, as in `git rev-list`. */
export async function countCommits(checkout: Checkout, revisions: readonly string[]): Promise<number> {
  return Number(await strictGitLine(checkout, ["rev-list", "--count", ...revisions, "--"]));
}
