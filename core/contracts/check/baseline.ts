/** What the work is compared with. */
import { ContextsError } from "../../base/error.js";
import { shellWord } from "../../base/shell.js";
import { quoteAll, shortCommit } from "../../base/words.js";
import { currentBranch } from "../../sources/git/branches.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { git } from "../../sources/git/command.js";
import {
  defaultBranches,
  headCommit,
  isShallow,
  mergeBase,
  mergedTree,
  mergeHeads,
  refuseAmbiguousBase,
  UNSHALLOW,
  usualBranchNames,
} from "../../sources/git/history.js";

export interface CheckBaseline {
  /** The name that is shown to people. */
  readonly ref: string;
  /** It gives the contract and the ignore rules. */
  readonly commit: string;
  readonly head: string;
  /** Where the commits to check start. Absent if only the index is checked. */
  readonly fork?: string;
  /** A staged file is a change if it differs from each of these trees. */
  readonly trees: readonly string[];
  /** The ref is a remote's copy of the branch to check, or `HEAD` is detached and may have come from the ref. */
  readonly mayBeItself?: boolean;
}

/** What a merge brings in by itself is not the work of whoever commits it. */
export async function stagedBaseline(checkout: Checkout): Promise<CheckBaseline> {
  const head = await headCommit(checkout);
  const merging = mergeHeads(checkout);
  const merged = merging.length === 1 ? await mergedTree(checkout, head, merging[0] as string) : undefined;
  return { ref: "HEAD", commit: head, head, trees: merged ? [merged] : [head, ...merging] };
}

const shortName = (ref: string): string => ref.replace(/^refs\/\w+\//, "");

const isRemoteCopy = (ref: string, branch: string): boolean => ref.replace(/^refs\/remotes\/[^/]+\//, "") === branch;

export function ownBaseError(ref: string): ContextsError {
  return new ContextsError("missing-ref", `there is no base: \`${ref}\` is the very branch to check`, {
    hint: "name where the work began with `--base <ref>`, or check only uncommitted work with `--base HEAD`",
  });
}

async function requireDefaultBranch(checkout: Checkout, branch: string | undefined): Promise<string> {
  // The one branch that such a clone has fetched may be the very branch to check.
  if (isShallow(checkout)) {
    throw new ContextsError("missing-ref", "this clone is shallow, so it cannot tell where this branch began", {
      hint: `${UNSHALLOW}; or name the commit with \`--base\``,
    });
  }
  const candidates = await defaultBranches(checkout);
  const [ref, another] = candidates;
  if (!ref) {
    throw new ContextsError("missing-ref", "there is no default branch: no `origin/HEAD`, `main` or `master`", {
      hint: "name the base with `--base <ref>`, or run `git remote set-head origin --auto`",
    });
  }
  if (another) {
    throw new ContextsError("missing-ref", `the default branch may be any of ${quoteAll(candidates.map(shortName))}`, {
      hint: `name the base, as in \`--base ${shellWord(shortName(ref))}\``,
    });
  }
  // In a clone of a checkout, `origin/HEAD` is whichever branch was checked out there.
  if (branch && isRemoteCopy(ref, branch) && !(await usualBranchNames(checkout)).includes(branch)) {
    throw ownBaseError(shortName(ref));
  }
  return ref;
}

/** After merges in both directions there are several, and a change may show against one of them only. */
async function onlyMergeBase(checkout: Checkout, ref: string, merging: readonly string[]): Promise<string> {
  const [commit, all] = await Promise.all([
    mergeBase(checkout, ref, merging),
    git(checkout, ["merge-base", "--all", "--end-of-options", ref, "HEAD", ...merging]).lines(),
  ]);
  if (all.length <= 1) return commit;
  const message = `\`HEAD\` has several merge bases with \`${shortName(ref)}\`: ${quoteAll(all.map(shortCommit))}`;
  throw new ContextsError("missing-ref", message, {
    hint: `merge \`${shortName(ref)}\` into this branch, or name one of them with \`--base <commit>\``,
  });
}

export async function branchBaseline(checkout: Checkout, base: string | undefined): Promise<CheckBaseline> {
  const [head, branch] = await Promise.all([headCommit(checkout), currentBranch(checkout)]);
  if (base !== undefined) await refuseAmbiguousBase(checkout, base);
  const given = base ?? (await requireDefaultBranch(checkout, branch));
  const merging = mergeHeads(checkout);
  const [commit, [full = ""]] = await Promise.all([
    onlyMergeBase(checkout, given, merging),
    base === "HEAD"
      ? []
      : git(checkout, ["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", given]).lines(),
  ]);
  const ref = base ?? shortName(given);
  if (branch && full === `refs/heads/${branch}`) throw ownBaseError(ref);
  const fork = merging.length > 0 ? await mergeBase(checkout, given) : commit;
  const mayBeItself = branch ? isRemoteCopy(full, branch) : /^refs\/(?:heads|remotes)\//.test(full);
  return { ref, commit, head, fork, trees: [commit], mayBeItself };
}
