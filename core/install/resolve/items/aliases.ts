/** Projects often link one tool's folder to another's, as `.claude/skills` to `.agents/skills`. */
import { ContextsError } from "../../../base/error.js";
import { chainTo, parentOf } from "../../../base/paths.js";
import { sortedRecord } from "../../../base/records.js";
import type { LockedItems } from "../../../formats/lock/items.js";
import type { Lock } from "../../../formats/lock/lock.js";
import { projectPathFault } from "../../../formats/manifest/names.js";
import type { Disk } from "../../disk/inspect.js";
import { destinationOf } from "../../disk/path-aliases.js";

/** The project's own symlinks that lie on the way to an output of an item, each with where it leads. */
export function findAliases(disk: Disk, items: LockedItems): Lock["aliases"] {
  const ways = new Set(
    [...items.values()].flatMap(({ folder, links = [], outputs = [] }) => [
      ...[folder ?? [], links].flat().map(parentOf),
      ...outputs.map(({ path, keys, mark }) => (keys || mark ? path : parentOf(path))),
    ]),
  );
  const aliases = new Map<string, string>();
  for (const way of ways) {
    let real = ".";
    for (const step of chainTo(way).slice(1)) {
      real = real === "." ? step : real + step.slice(step.lastIndexOf("/"));
      const found = disk.at(real);
      if (found.kind !== "link") continue;
      real = destinationOf(disk.root, real, found.value).replace(/\/$/, "");
      if (real === "." || projectPathFault(real)) {
        throw new ContextsError("unsafe-path", `\`${step}\` is a symlink that leaves the project's files`, {
          hint: "put a real folder or file there, or take that tool out of `tools`",
        });
      }
      aliases.set(step, real);
    }
  }
  return sortedRecord(aliases);
}
