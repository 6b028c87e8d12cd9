/** The files that belong to the items which a manifest names. Paths alone decide this. */
import { unlessInvalid } from "../../base/error.js";
import { parentOf } from "../../base/paths.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { pathsBelow } from "./item-files.js";
import type { ItemKind, ItemPatterns } from "./item-id.js";
import { declaredDefinitions } from "./layouts.js";

/** The files that define the items of one path or glob. */
export function definitionsNamedBy(snapshot: Snapshot, kind: ItemKind, pattern: string): string[] {
  const named = unlessInvalid(() => declaredDefinitions({ source: "", snapshot }, [{ [kind]: [pattern] }]));
  return (named ?? []).map(({ path }) => path);
}

export function declaredFiles(snapshot: Snapshot, sections: readonly ItemPatterns[]): Set<string> {
  const kinds = sections.flatMap((section) => Object.entries(section) as [ItemKind, readonly string[]][]);
  return new Set(
    kinds.flatMap(([kind, patterns]) =>
      patterns
        .flatMap((pattern) => definitionsNamedBy(snapshot, kind, pattern))
        // A skill at the root shares its folder with the tree.
        .flatMap((path) => (kind === "skill" && parentOf(path) !== "." ? pathsBelow(snapshot, parentOf(path)) : path)),
    ),
  );
}
