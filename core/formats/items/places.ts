/** The files that define items at a place of a source. Paths alone decide this. */
import { chainTo, isWithin, joinPath, nameOf, parentOf } from "../../base/paths.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { NODE_FILE } from "../tree/tree.js";
import { pathsBelow } from "./item-files.js";
import type { ItemKind } from "./item-id.js";

export const SKILL_FILE = "SKILL.md";

const DEFINING_FILE: Readonly<Record<ItemKind, RegExp>> = {
  skill: /(?:^|\/)SKILL\.md$/,
  rule: /\.mdc?$/,
  command: /\.(?:md|toml)$/,
  subagent: /\.md$/,
  mcp: /\.jsonc?$/,
  hook: /\.jsonc?$/,
};
const ABOUT_THE_FOLDER = /^(?:readme|license|changelog|contributing|agents|claude|gemini)\.md$/i;

const mayLinkFolder = (snapshot: Snapshot, path: string): boolean =>
  !/\.(?:mdc?|jsonc?|toml)$/.test(path) && snapshot.isLink(path);

/** Where a symlink leads is known only once it is loaded. */
export async function loadFolderLinks(snapshot: Snapshot): Promise<void> {
  await snapshot.load(snapshot.paths.filter((path) => mayLinkFolder(snapshot, path)));
}

/** The folder of the source that a symlink leads to, if the path is such a link. */
export function linkedFolder(snapshot: Snapshot, path: string): string | undefined {
  const target = mayLinkFolder(snapshot, path) ? snapshot.leadsTo?.(path) : undefined;
  return target !== undefined && pathsBelow(snapshot, target).length > 0 ? target : undefined;
}

/** Symlinks in the place of a skill or of `skills/`, which lead to no folder of the source. */
export function strayLinks(snapshot: Snapshot): string[] {
  return snapshot.paths.filter(
    (path) =>
      /^(?:[^.][^/]*\/)*skills(?:\/[^/.]+)?$/.test(path) &&
      mayLinkFolder(snapshot, path) &&
      linkedFolder(snapshot, path) === undefined,
  );
}

/** The same place, with no symlink to a folder on the way. */
export function realPlace(snapshot: Snapshot, place: string): string {
  return place.split("/").reduce((folder, name) => {
    const path = joinPath(folder, name);
    return linkedFolder(snapshot, path) ?? path;
  }, ".");
}

/** A skill inside another is one of that skill's files, and so is whatever else lies there. */
function isInSkill(snapshot: Snapshot, path: string, place: string): boolean {
  const own = nameOf(path) === SKILL_FILE ? parentOf(path) : undefined;
  return chainTo(parentOf(path)).some(
    (above) => above !== own && isWithin(place, above) && snapshot.has(joinPath(above, SKILL_FILE)),
  );
}

/** The file at a place, or the files of this kind below it, each by its real path. */
export function definingFiles(snapshot: Snapshot, kind: ItemKind, written: string, seen = new Set<string>()): string[] {
  const place = realPlace(snapshot, written);
  if (seen.has(place)) return [];
  seen.add(place);
  if (snapshot.has(place)) return DEFINING_FILE[kind].test(place) || !snapshot.isLink(place) ? [place] : [];
  return pathsBelow(snapshot, place).flatMap((path) => {
    const target = linkedFolder(snapshot, path);
    // A tree may give a folder of items its owners.
    const isDefining =
      DEFINING_FILE[kind].test(path) && nameOf(path) !== NODE_FILE && !ABOUT_THE_FOLDER.test(nameOf(path));
    if ((target === undefined && !isDefining) || path.includes("node_modules/")) return [];
    if (isInSkill(snapshot, path, place)) return [];
    if (target === undefined) return path;
    // A link back up would bring in the rest of the repo.
    return isWithin(target, path) ? [] : definingFiles(snapshot, kind, target, seen);
  });
}
