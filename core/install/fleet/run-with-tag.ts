import type { ContextsError } from "../../base/error.js";
import { isUnknownTag } from "../../formats/manifest/tags.js";
import { type FleetOptions, mergeReports, type Report, type RepoStep, runInRepos } from "./run-in-repos.js";
import type { WorkspaceMember } from "./workspace.js";

/** Runs `untagged` in the repos whose sources lack the tag. That is an error only where no repo has it. */
export async function runInReposWithTag<Result>(
  members: readonly WorkspaceMember[],
  options: FleetOptions & { readonly tag?: string },
  tagged: RepoStep<Result>,
  untagged: RepoStep<Result>,
): Promise<Report<Result>[]> {
  const lacking = new Map<string, ContextsError>();
  const reports = await runInRepos(members, options, (member) =>
    tagged(member).catch((error: unknown) => {
      if (options.tag === undefined || !isUnknownTag(error, options.tag)) throw error;
      lacking.set(member.path, error);
      return { ok: true, skipped: error.message };
    }),
  );
  const [first] = members.flatMap(({ path }) => lacking.get(path) ?? []);
  if (first && reports.every(({ skipped }) => skipped !== undefined)) throw first;
  const rest = members.filter(({ path }) => lacking.has(path));
  return mergeReports(reports, await runInRepos(rest, options, untagged));
}
