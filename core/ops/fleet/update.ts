import type { ChangesResult } from "../../../schema/generated/output/changes.js";
import { withPool } from "../../base/session.js";
import { quoteAll } from "../../base/words.js";
import { isUnknownTag } from "../../formats/manifest/tags.js";
import { assignApprovals } from "../../install/fleet/assign-approvals.js";
import { assignArguments, type UpdateArguments } from "../../install/fleet/assign-arguments.js";
import {
  type FleetResult,
  mergeReports,
  type Report,
  type RepoStep,
  runInReposWithTag,
  toFleetResult,
  whereInstalled,
} from "../../install/fleet/run-in-repos.js";
import { findWorkspace, type WorkspaceMember } from "../../install/fleet/workspace.js";
import { isCurrent, movesPins, type UpdateOptions } from "../../install/pipeline/update.js";
import { withoutCredentials } from "../../sources/specifier.js";
import { update } from "../update.js";

export interface UpdateAllOptions extends Omit<UpdateOptions, "confirm"> {
  /** Called once, with the changes of all repos, before any is made. */
  readonly confirm?: (preview: FleetResult<ChangesResult>) => Promise<boolean>;
}

function updateStep(words: UpdateArguments, options: UpdateOptions): RepoStep<ChangesResult> {
  return whereInstalled(options.check ? "gate" : "change", async ({ path, folder }) => {
    const only = words.get(path);
    if (only?.length === 0) {
      return { ok: true, skipped: `has no ${quoteAll((options.only ?? []).map(withoutCredentials))}` };
    }
    const result = await update({ ...options, only: only ?? options.only, cwd: folder });
    return { ok: !options.check || isCurrent(result), result };
  });
}

/** For a repo whose sources lack the tag. */
function untaggedStep(words: UpdateArguments, options: UpdateOptions): RepoStep<ChangesResult> {
  if (movesPins(options)) return updateStep(words, { ...options, tag: undefined });
  return async () => ({ ok: true, skipped: `has no tag \`${options.tag}\`` });
}

function trialStep(words: UpdateArguments, options: UpdateOptions): RepoStep<ChangesResult> {
  return (member) =>
    updateStep(
      words,
      options,
    )(member).catch((error: unknown) => {
      if (options.tag === undefined || !isUnknownTag(error, options.tag)) throw error;
      return untaggedStep(words, options)(member);
    });
}

/** `update` in every repo. All get the same commit of a source, which is also the one that `confirm` was shown. */
export async function updateAll({ confirm, ...given }: UpdateAllOptions = {}): Promise<FleetResult<ChangesResult>> {
  const options = withPool(given);
  const { members } = await findWorkspace(options);
  const words = await assignArguments(members, options.only ?? [], options);
  const approvalsOf = await assignApprovals(members, options, (trial) => trialStep(words, { ...options, ...trial }));

  function updateEach(repos: readonly WorkspaceMember[], dryRun?: boolean): Promise<Report<ChangesResult>[]> {
    const inRepo =
      (step: typeof updateStep): RepoStep<ChangesResult> =>
      (member) =>
        step(words, { ...options, ...approvalsOf(member), dryRun })(member);
    return runInReposWithTag(repos, options, inRepo(updateStep), inRepo(untaggedStep));
  }
  if (!confirm || options.dryRun || options.check) return toFleetResult(await updateEach(members, options.dryRun));

  const preview = toFleetResult(await updateEach(members, true));
  if (preview.projects.some(({ result }) => result?.changes.length) && !(await confirm(preview))) return preview;
  const shown = members.filter((_, index) => preview.projects[index]?.result);
  return { projects: mergeReports(preview.projects, await updateEach(shown)) };
}
