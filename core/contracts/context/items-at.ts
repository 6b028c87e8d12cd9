/** The items that a path of the project is a part of. */
import { isWithin, joinPath } from "../../base/paths.js";
import type { LockedItem } from "../../formats/lock/items.js";
import type { Lock } from "../../formats/lock/lock.js";
import { realPathIn } from "../../install/disk/item-outputs.js";
import { inProjectFolderOf } from "../../install/disk/local-layer.js";

/** A file that someone has added to an installed skill is no part of it. */
function isInFolder(
  { folder, inProject, links = [], files = {} }: LockedItem,
  { aliases }: Lock,
  path: string,
): boolean {
  return [folder ?? [], links].flat().some((written) => {
    const place = realPathIn(aliases, written);
    return (
      isWithin(place, path) && (inProject || Object.keys(files).some((file) => isWithin(path, `${place}/${file}`)))
    );
  });
}

/** Their ids. A settings file is part of each item that has an entry in it. */
export function itemsAt(root: string, lock: Lock, typed: string): Set<string> {
  const path = realPathIn(lock.aliases, typed);
  const homes = new Map(
    [...lock.sources].map(([name, source]) => [name, inProjectFolderOf(root, source.request, source)]),
  );
  const found = [...lock.items].filter(([id, item]) => {
    if (lock.unavailable?.has(id) || lock.unavailable?.has(path)) return false;
    const home = homes.get(item.source);
    return (
      (home !== undefined && joinPath(home, item.path) === path) ||
      item.outputs?.some((output) => realPathIn(lock.aliases, output.path) === path) ||
      isInFolder(item, lock, path)
    );
  });
  return new Set(found.map(([id]) => id));
}
