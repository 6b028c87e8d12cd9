/** Turns the arguments of `remove` into edits of the manifest. */
import type { Finding } from "../../../schema/generated/output.js";
import { ContextsError } from "../../base/error.js";
import { quoteAll } from "../../base/words.js";
import { withInherited } from "../../formats/lock/dependencies.js";
import type { Lock } from "../../formats/lock/lock.js";
import { localEdit, sourceEdits } from "../../formats/manifest/common-edits.js";
import type { ManifestEdit } from "../../formats/manifest/edit.js";
import { splitLocalFile } from "../../formats/manifest/manifest.js";
import { isDotFolder, isGlob, matchFolders } from "../resolve/folders.js";
import { type ManifestDraft, mappingContextOf } from "../resolve/manifest-draft.js";
import { openWithRequired } from "../resolve/open-sources.js";
import type { SourceSelection } from "../resolve/select-sources.js";
import { rulesUnder } from "../resolve/unknown-targets.js";

/**
 * A source's `targets` without the removed folders, or `undefined` if it maps none of them. Other tags' folders and
 * absent ones stay chosen. A glob is spelt out only if it reaches a removed folder.
 */
async function remainingTargets(
  draft: ManifestDraft,
  name: string,
  removed: readonly string[],
): Promise<string[] | undefined> {
  const rules = rulesUnder(await openWithRequired(draft, name), name);
  const patterns = new Map(rules.map(({ key, pattern }) => [key, pattern]));
  const chosen =
    draft.manifest.sources[name]?.targets ?? [...new Set(patterns.values())].filter((pattern) => !isDotFolder(pattern));
  const patternOf = (target: string): string => patterns.get(target) ?? target;
  const matches = await matchFolders(mappingContextOf(draft), chosen.map(patternOf).filter(isGlob));
  const foldersOf = (target: string): string[] => matches.get(patternOf(target)) ?? [patternOf(target)];
  const isHit = (target: string): boolean => foldersOf(target).some((folder) => removed.includes(folder));
  if (!chosen.some(isHit)) return undefined;
  const kept = chosen.flatMap((target) => (isHit(target) ? foldersOf(target) : target));
  return [...new Set(kept)].filter((folder) => !removed.includes(folder));
}

async function sourceRemoval(
  draft: ManifestDraft,
  name: string,
  removed: readonly string[] | "all",
): Promise<ManifestEdit[]> {
  const removal = [{ keys: ["sources", name], value: undefined }];
  if (removed === "all") return removal;
  const feedsOthers = draft.locks.sides.some(({ sources, targets }) => {
    const family = withInherited(sources, name);
    return [...targets].some(
      ([folder, { layers }]) => !removed.includes(folder) && layers.some(({ source }) => family.includes(source)),
    );
  });
  const hasItems = draft.locks.sides.some(({ sources, items }) =>
    [...items.values()].some(({ source }) => withInherited(sources, name).includes(source)),
  );
  if (!feedsOthers && !hasItems) return removal;
  if (!feedsOthers) {
    return sourceEdits(name, { only: [...(draft.manifest.sources[name]?.only ?? []), "!instructions"] });
  }
  const targets = await remainingTargets(draft, name, removed);
  return targets ? sourceEdits(name, { targets }) : [];
}

export async function removalEdits(draft: ManifestDraft, selection: SourceSelection): Promise<ManifestEdit[]> {
  const edits = (
    await Promise.all([...selection].map(([name, removed]) => sourceRemoval(draft, name, removed)))
  ).flat();
  const leaving = new Set(edits.flatMap(({ keys: [, name], value }) => (value === undefined ? name : [])));
  const localEdits = Object.entries(draft.manifest.local).flatMap(([folder, { files }]) => {
    const kept = files.filter((file) => {
      const { source } = splitLocalFile(file);
      return !leaving.has(source) && !selection.get(source)?.includes(folder);
    });
    return kept.length < files.length ? localEdit(folder, kept) : [];
  });
  if (edits.length + localEdits.length > 0) return [...localEdits, ...edits];
  throw new ContextsError("usage", "only the manifest's `local` section puts context there", {
    hint: "edit that section, and run `contexts sync`",
  });
}

export function stillInheritedFindings([before]: readonly Lock[], after: Lock): Finding[] {
  return [...after.sources].flatMap(([name, { requiredBy }]): Finding[] => {
    if (!requiredBy || !before?.sources.has(name) || before.sources.get(name)?.requiredBy) return [];
    const message = `\`${name}\` stays installed, because it is required by ${quoteAll(requiredBy)}`;
    return [{ code: "still-inherited", severity: "note", message }];
  });
}
