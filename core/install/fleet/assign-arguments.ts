import { ContextsError } from "../../base/error.js";
import type { Session } from "../../base/session.js";
import { quoteAll } from "../../base/words.js";
import { withoutCredentials } from "../../sources/specifier.js";
import { findPrivateProject } from "../disk/private-project.js";
import { scopeOf } from "../pipeline/choose-scope.js";
import { type ManifestDraft, openManifestDraft } from "../resolve/manifest-draft.js";
import { selectSources } from "../resolve/select-sources.js";
import { createSourceLoader } from "../resolve/source-loader.js";
import { runInRepos } from "./run-in-repos.js";
import { projectOf, type WorkspaceMember } from "./workspace.js";

/** By the path of a repo: the sources and targets to update there. */
export type UpdateArguments = ReadonlyMap<string, readonly string[] | undefined>;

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
export async function assignArguments(
  members: readonly WorkspaceMember[],
  only: readonly string[],
  session: Session,
): Promise<UpdateArguments> {
  if (only.length === 0) return new Map();
  const reports = await runInRepos(members, session, async (member) => {
    const project = projectOf(member);
    const draft = await openManifestDraft(project, createSourceLoader(project, session));
    const personal = findPrivateProject(project);
    const hasLock = draft.locks.text !== undefined;
    const isHere = (word: string): boolean =>
      (hasLock && isKnown(draft, word)) || (personal !== undefined && scopeOf(project, personal, [word]) === "private");
    // Without a lock there is no telling which targets it has.
    return { ok: true, result: hasLock || personal ? only.filter(isHere) : undefined };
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
