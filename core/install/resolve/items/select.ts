/** The items that a project takes from a source, under its tag and its `only`. */

import { memoizeOn } from "../../../base/memoize.js";
import { isWithin, relativePath } from "../../../base/paths.js";
import { getOwn } from "../../../base/records.js";
import { shellWord } from "../../../base/shell.js";
import { suggest } from "../../../base/suggest.js";
import { itemId } from "../../../formats/items/item-id.js";
import { type ItemQuery, readItems, type SelectedItems } from "../../../formats/items/read-items.js";
import { entriesFor, isExclusion } from "../../../formats/items/selection.js";
import { wholePathsOfItem } from "../../../formats/lock/items.js";
import type { Lock } from "../../../formats/lock/lock.js";
import { DEFAULT_TAG } from "../../../formats/manifest/manifest.js";
import type { Snapshot } from "../../../sources/snapshot.js";
import { realPathIn } from "../../disk/item-outputs.js";
import { tagOf } from "../mapping-rules.js";
import type { ResolvedSource } from "../source-loader.js";
import { type Sources, withInheritedSources } from "../target-specs.js";

const readOnce = memoizeOn((snapshot: Snapshot, query) => readItems(snapshot, JSON.parse(query)));

/** What we have installed into a source inside the project, such as `./.agents`, is not that source's to offer. */
function installedInto(home: string, locks: readonly Lock[]): string[] {
  const paths = locks.flatMap(({ items, aliases }) =>
    [...items.values()].flatMap((item) => {
      // Through an alias, the link to a skill of the project can be that very skill.
      const own = item.inProject && realPathIn(aliases, item.folder ?? ".");
      return wholePathsOfItem(item)
        .map((path) => realPathIn(aliases, path))
        .filter((path) => path !== own);
    }),
  );
  return paths.flatMap((path) => (isWithin(home, path) ? relativePath(home, path) : []));
}

/** `locks` are those whose outputs may be on disk. */
export async function selectItems(
  source: ResolvedSource,
  locks: readonly Lock[],
  { listsFaults }: Pick<ItemQuery, "listsFaults"> = {},
): Promise<SelectedItems> {
  const { name, snapshot, offer, request, home } = source;
  const declared = offer.items === "undeclared" ? undefined : (offer.items ?? {});
  const query: ItemQuery = {
    source: name,
    address: { url: request.url, path: request.path },
    only: request.only,
    declared: declared && [...new Set([DEFAULT_TAG, tagOf(source, ".")])].flatMap((tag) => getOwn(declared, tag) ?? []),
    skipped: home === undefined ? undefined : installedInto(home, locks),
    listsFaults,
  };
  return readOnce(snapshot, JSON.stringify(query));
}

/** The entries of a source's `only` and `as` that name nothing in it, nor in the sources that it requires. */
export async function findUnmatched(
  sources: Sources,
  name: string,
  locks: readonly Lock[],
): Promise<{ message: string; hint: string }[]> {
  const family = withInheritedSources(sources, name);
  const selections = await Promise.all(family.map((source) => selectItems(source, locks)));
  const own = selections[family.findIndex((source) => source.name === name)];
  const ids = selections.flatMap(({ items }) => items.map(itemId));
  const renamed = Object.keys(sources.get(name)?.request.as ?? {}).filter((id) => !ids.includes(id));
  const isUnknown = (entry: string): boolean =>
    selections.every(({ unmatched }) => unmatched.some((other) => other.entry === entry));
  return [
    ...(own?.unmatched.filter(({ entry }) => isUnknown(entry)) ?? []),
    ...renamed.map((entry) => ({ entry, hint: suggest(entry, ids) ?? "`as` renames only an item that is selected" })),
  ].map(({ entry, hint }) => ({ message: `\`${name}\` offers no \`${entry.replace(/^!/, "")}\``, hint }));
}

/**
 * The entries that `add` was given and that bring nothing. The source's `only` does not show them: it keeps no
 * entry beside "everything", and an exclusion wins over any entry.
 */
export async function findIneffective(
  sources: Sources,
  name: string,
  typed: readonly string[],
  locks: readonly Lock[],
): Promise<{ message: string; hint: string }[]> {
  const only = typed.filter((entry) => !isExclusion(entry));
  const source = sources.get(name) as ResolvedSource;
  const saved = source.request.only ?? [];
  if (only.every((entry) => saved.includes(entry)) && !saved.some(isExclusion)) return [];
  const asTyped = { ...source, request: { ...source.request, only, as: undefined } };
  const unmatched = await findUnmatched(new Map([...sources, [name, asTyped]]), name, locks);
  const { items } = await selectItems(asTyped, locks, { listsFaults: true });
  const excluded = items.flatMap((item) => {
    const exclusion = entriesFor(item).find((entry) => saved.includes(`!${entry}`));
    if (!exclusion || !only.includes(itemId(item))) return [];
    return {
      message: `\`!${exclusion}\` in the \`only\` of \`${name}\` leaves out \`${itemId(item)}\``,
      hint: `take all of it with \`--only ${shellWord(exclusion)}\`, or list what you want in \`contexts.yml\` and run \`contexts sync\``,
    };
  });
  return [...unmatched, ...excluded];
}
