/** The files and folders that are no longer needed once some outputs are removed. */
import { chainTo, parentOf } from "../../base/paths.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import type { Change } from "./changes.js";
import type { Transition } from "./compare.js";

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

/** Folders that were made for an item, for a nested link name or by `--include-drifted`, and are no longer needed for that. */
export function foldersLeft({ differences, replaced }: Transition): string[] {
  // A folder that one of the project's own symlinks leads to must stay.
  const linkedTo = replaced.flatMap(({ aliases = {} }) => Object.values(aliases));
  return differences.flatMap(({ output: { role, path, target = "." }, leaving }) => {
    if (leaving && role === "item") {
      return chainTo(parentOf(path)).filter((one) => one !== "." && !linkedTo.includes(one));
    }
    if (!leaving || role !== "entry") return [];
    const created = replaced.find((lock) => lock.targets.has(target))?.targets.get(target)?.created;
    return chainTo(parentOf(path)).slice(created ? chainTo(created).length - 1 : chainTo(target).length);
  });
}
