/** `--allow-run` names items that only some of the repos may have. */
import { ContextsError } from "../../base/error.js";
import { quoteAll } from "../../base/words.js";
import type { ChangeOptions } from "../pipeline/plan.js";
import { type RepoStep, runInRepos } from "./run-in-repos.js";
import type { WorkspaceMember } from "./workspace.js";

/** The options that differ between a repo's trial and its real run. */
export type Approvals = Pick<ChangeOptions, "allowRun" | "approve" | "dryRun">;

function namesNoItem(error: unknown, word: string): boolean {
  return error instanceof ContextsError && error.message.startsWith(`\`--allow-run ${word}\` is no `);
}

/** Which items a repo would have is known only once its sources are resolved, so the command is tried as a dry run. */
async function knownWords(
  step: (approvals: Approvals) => Promise<{ skipped?: string }>,
  words: readonly string[],
): Promise<readonly string[]> {
  try {
    return (await step({ allowRun: words, approve: undefined, dryRun: true })).skipped === undefined ? words : [];
  } catch (error) {
    const rest = words.filter((word) => !namesNoItem(error, word));
    if (rest.length === words.length) throw error;
    return rest.length > 0 ? knownWords(step, rest) : rest;
  }
}

/**
 * Gives each repo the words that name an item of its own, and refuses one that no repo knows before anything has
 * changed. A repo whose trial fails gets them all, and reports its error in the real run.
 */
export async function assignApprovals(
  members: readonly WorkspaceMember[],
  { allowRun = [], onProgress }: Pick<ChangeOptions, "allowRun" | "onProgress">,
  stepWith: (approvals: Approvals) => RepoStep<unknown>,
): Promise<(member: WorkspaceMember) => Approvals> {
  if (allowRun.length === 0) return () => ({});
  const reports = await runInRepos(members, { onProgress }, async (member) => ({
    ok: true,
    result: await knownWords((approvals) => stepWith(approvals)(member), allowRun),
  }));
  const words = new Map(reports.map(({ path, result = allowRun }) => [path, result]));
  const known = new Set([...words.values()].flat());
  const unknown = allowRun.filter((word) => !known.has(word));
  if (unknown.length === 0) return ({ path }) => ({ allowRun: words.get(path) });
  throw new ContextsError("usage", `no repo has an item ${quoteAll(unknown)} that runs something`, {
    hint: "nothing was changed; without `--allow-run`, a `--dry-run` shows what is held",
  });
}
