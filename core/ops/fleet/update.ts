import type { ChangesResult } from "../../../schema/generated/output/changes.js";
import { ContextsError } from "../../base/error.js";
import { type Session, withPool } from "../../base/session.js";
import { quoteAll } from "../../base/words.js";
import {
  type FleetResult,
  mergeReports,
  type Report,
  type RepoStep,
  runInRepos,
  toFleetResult,
} from "../../install/fleet/run-in-repos.js";
import { runInReposWithTag } from "../../install/fleet/run-with-tag.js";
import { whereInstalled } from "../../install/fleet/where-installed.js";
import { findWorkspace, projectOf, type WorkspaceMember } from "../../install/fleet/workspace.js";
import { type ManifestDraft, openManifestDraft } from "../../install/resolve/manifest-draft.js";
import { selectSources } from "../../install/resolve/select-sources.js";
import { createSourceLoader } from "../../install/resolve/source-loader.js";
import { withoutCredentials } from "../../sources/specifier.js";
import { isCurrent, movesPins, type UpdateOptions, update } from "../update.js";

export interface UpdateAllOptions extends Omit<UpdateOptions, "confirm"> {
  /** Called once, with the changes of all repos, before any is made. */
  readonly confirm?: (preview: FleetResult<ChangesResult>) => Promise<boolean>;
}

/** By the path of a repo: the sources and targets to update there. */
type UpdateArguments = ReadonlyMap<string, readonly string[] | undefined>;

function isKnown(draft: ManifestDraft, word: string): boolean {
  try {
    selectSources(draft, [word]);
    return true;
  } catch (error) {
    if (error instanceof ContextsError && error.code === "usage") return false;
    throw error;
  }
}

/** Gives each repo the words that it knows, and refuses one that no repo knows before anything has changed. */
async function assignArguments(
  members: readonly WorkspaceMember[],
  only: readonly string[],
  session: Session,
): Promise<UpdateArguments> {
  if (only.length === 0) return new Map();
  const reports = await runInRepos(members, session, async (member) => {
    const project = projectOf(member);
    const draft = await openManifestDraft(project, createSourceLoader(project, session));
    // Without a lock there is no telling which targets it has.
    return {
      ok: true,
      result: draft.locks.text === undefined ? undefined : only.filter((word) => isKnown(draft, word)),
    };
  });
  const known = new Set(reports.flatMap(({ result = [] }) => result));
  const unknown = only.filter((word) => !known.has(word)).map(withoutCredentials);
  if (unknown.length === 0 || !reports.some(({ result }) => result)) {
    return new Map(reports.map(({ path, result }) => [path, result]));
  }
  const unread = reports.filter(({ ok }) => !ok).map(({ path }) => path);
  throw new ContextsError("usage", `no repo has a source or target ${quoteAll(unknown)}`, {
    hint:
      unread.length > 0
        ? `${quoteAll(unread)} could not be read: \`contexts status -r\` says why`
        : "`contexts list` in a repo shows what it has",
  });
}

function updateEach(
  members: readonly WorkspaceMember[],
  words: UpdateArguments,
  options: UpdateOptions,
): Promise<Report<ChangesResult>[]> {
  const step = (tag?: string): RepoStep<ChangesResult> =>
    whereInstalled(options.check ? "gate" : "change", async ({ path, folder }) => {
      const only = words.get(path);
      if (only?.length === 0) {
        return { ok: true, skipped: `has no ${quoteAll((options.only ?? []).map(withoutCredentials))}` };
      }
      const result = await update({ ...options, only: only ?? options.only, tag, cwd: folder });
      return { ok: !options.check || isCurrent(result), result };
    });
  const passOver: RepoStep<never> = async () => ({ ok: true, skipped: `has no tag \`${options.tag}\`` });
  return runInReposWithTag(members, options, step(options.tag), movesPins(options) ? step() : passOver);
}

/** `update` in every repo. All get the same commit of a source, which is also the one that `confirm` was shown. */
export async function updateAll({ confirm, ...given }: UpdateAllOptions = {}): Promise<FleetResult<ChangesResult>> {
  const options = withPool(given);
  const { members } = await findWorkspace(options);
  const words = await assignArguments(members, options.only ?? [], options);
  if (!confirm || options.dryRun || options.check) return toFleetResult(await updateEach(members, words, options));

  const preview = toFleetResult(await updateEach(members, words, { ...options, dryRun: true }));
  if (preview.projects.some(({ result }) => result?.changes.length) && !(await confirm(preview))) return preview;
  const shown = members.filter((_, index) => preview.projects[index]?.result);
  return { projects: mergeReports(preview.projects, await updateEach(shown, words, options)) };
}
