/** The files and folders that are no longer needed once some outputs are removed. */
import { chainTo, isWithin, parentOf } from "../../base/paths.js";
import type { Lock } from "../../formats/lock/lock.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import { withCurrentAliases } from "./aliases.js";
import type { Change } from "./changes.js";
import type { Transition } from "./compare.js";
import type { Output } from "./output.js";
import { USER_RECORDS } from "./user-places.js";
import { outputsOf, possibleOutputsOf } from "./wanted-outputs.js";

/** Layers and backups whose text is back in its old place, and which nothing else needs. */
export function obsoleteFiles(
  { differences, lock, disk }: Omit<Transition, "project" | "replaced">,
  kept: readonly string[],
): Change[] {
  const leaving = differences.flatMap(({ output, leaving: isLeaving }) =>
    isLeaving && output.adoption ? [[output.path, output.adoption] as const] : [],
  );
  if (leaving.length === 0) return [];
  const targets = [...(lock?.targets.values() ?? [])];
  const needed = new Set([
    ...targets.flatMap(({ layers }) => layers.flatMap(({ source, path }) => (source === LOCAL ? path : []))),
    ...targets.flatMap(({ adopted = [] }) => adopted.map(({ value }) => value)),
    ...leaving.flatMap(([path, { value }]) => (kept.includes(path) ? value : [])),
  ]);
  const unneeded = leaving.flatMap(([, { kind, value }]) =>
    (kind === "layer" || kind === "backup") && !needed.has(value) ? value : [],
  );
  const present = [...new Set(unneeded)].filter((path) => ["file", "link"].includes(disk.at(path).kind));
  return present.map((path) => ({ phase: "delete", action: "delete", path }));
}

function foldersOfItems(outputs: readonly Output[]): Set<string> {
  const parents = new Set(outputs.flatMap(({ role, path }) => (role === "item" ? parentOf(path) : [])));
  return new Set([...parents].flatMap(chainTo));
}

/** The folders that earlier locks made for items, and `lock` does not need. A killed run may have emptied them. */
export function itemFoldersLeft({ disk, lock }: Transition, earlier: readonly Lock[]): string[] {
  const withItems = earlier.filter(({ items }) => items.size > 0);
  if (withItems.length === 0) return [];
  const needed = foldersOfItems(lock ? outputsOf(lock, "links") : []);
  // A folder that one of the project's own symlinks leads to must stay.
  const linkedTo = withItems.flatMap((one) => Object.values(withCurrentAliases(disk, one).aliases ?? {}));
  return [...foldersOfItems(withItems.flatMap((one) => possibleOutputsOf(disk, one)))].filter(
    (folder) =>
      folder !== "." && !needed.has(folder) && !linkedTo.includes(folder) && disk.folder(folder) === "present",
  );
}

/** Folders that were made for a nested link name, for a route or by `--include-drifted`, and are no longer needed for that. */
export function foldersLeft({ differences, replaced }: Transition): string[] {
  return differences.flatMap(({ output: { role, path, route, target = "." }, leaving }) => {
    if (leaving && route) return chainTo(parentOf(path)).filter((folder) => !isWithin(folder, target));
    if (!leaving || role !== "entry") return [];
    const created = replaced.find((lock) => lock.targets.has(target))?.targets.get(target)?.created;
    return chainTo(parentOf(path)).slice(created ? chainTo(created).length - 1 : chainTo(target).length);
  });
}

/** The folder of the user-level manifest and lock, once they go. */
export function userFoldersLeft({ disk, lock }: Transition): string[] {
  return disk.places && !lock ? chainTo(USER_RECORDS).slice(1) : [];
}
