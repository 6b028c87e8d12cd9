/** The items that a project takes from a source, under its tag and its `only`. */
import { memoizeOn } from "../../../base/memoize.js";
import { isWithin, joinPath } from "../../../base/paths.js";
import { getOwn } from "../../../base/records.js";
import { type ItemQuery, readItems, type SelectedItems } from "../../../formats/items/read-items.js";
import { pathsOfItem } from "../../../formats/lock/items.js";
import type { Lock } from "../../../formats/lock/lock.js";
import { DEFAULT_TAG } from "../../../formats/manifest/manifest.js";
import type { Snapshot } from "../../../sources/snapshot.js";
import { realPathIn } from "../../disk/item-outputs.js";
import { tagOf } from "../mapping-rules.js";
import type { ResolvedSource } from "../source-loader.js";

const readOnce = memoizeOn((snapshot: Snapshot, query) => readItems(snapshot, JSON.parse(query)));

/** What we have installed into a source inside the project, such as `./.agents`, is not that source's to offer. */
function installedInto(home: string, locks: readonly Lock[]): string[] {
  const paths = locks.flatMap(({ items, aliases }) =>
    [...items.values()].flatMap((item) => {
      const whole = { ...item, outputs: item.outputs?.filter(({ keys }) => !keys) };
      return pathsOfItem(whole).map((path) => realPathIn(aliases, path));
    }),
  );
  return paths.flatMap((path) => (isWithin(home, path) ? path.slice(joinPath(home, "x").length - 1) : []));
}

/** `locks` are those whose outputs may be on disk. */
export async function selectItems(source: ResolvedSource, locks: readonly Lock[]): Promise<SelectedItems> {
  const { name, snapshot, offer, request, home } = source;
  if (!offer.items) return { items: [], unmatched: [], notes: [] };
  const declared = offer.items === "undeclared" ? undefined : offer.items;
  const query: ItemQuery = {
    source: name,
    only: request.only,
    declared: declared && [...new Set([DEFAULT_TAG, tagOf(source, ".")])].flatMap((tag) => getOwn(declared, tag) ?? []),
    skipped: home === undefined ? undefined : installedInto(home, locks),
  };
  return readOnce(snapshot, JSON.stringify(query));
}
