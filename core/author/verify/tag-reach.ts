/**
 * A tag changes few of a source's folders. These functions cut the source down to them, so that checking every tag
 * costs what the tags hold, and not the whole source once for each.
 */
import { memoize } from "../../base/memoize.js";
import { chainTo, nameOf, parentOf } from "../../base/paths.js";
import { append, getOrAdd } from "../../base/records.js";
import type { Mappings } from "../../manifest/manifest.js";
import type { Recipe } from "../../render/material.js";
import type { Rule } from "../../resolve/claims.js";
import { isGlob, matchFolders } from "../../resolve/folders.js";
import type { OpenSource } from "../../resolve/shelf.js";
import { ancestorsOf, NODE_FILE, type TreeNode } from "../../tree/tree.js";
import { diskOfFolders, withEnclosing } from "../folders.js";

/** Some folders of a project, installed. */
export interface Installed {
  readonly recipes: ReadonlyMap<string, Recipe>;
  /** The size of a folder's own file, and that of all the files from the root down to it. */
  readonly sizeOf: (folder: string) => number;
  readonly chainOf: (folder: string) => number;
}

/** A glob stands for itself, since `packages/*` matches a folder of that very name. */
export function foldersNamedBy(rules: readonly Rule[]): string[] {
  return rules.map(({ pattern }) => pattern.replaceAll(/\{([^{},]*),[^{}]*\}/g, "$1"));
}

/** For the rules of a tag, the folders that they reach and those that differ from one of these only in letter case. */
export function createReach(folders: ReadonlySet<string>): (tagged: readonly Rule[]) => Promise<string[]> {
  const ground = { disk: diskOfFolders(folders), checkout: undefined, isChosen: () => true };
  const spellings = new Map<string, string[]>();
  for (const folder of folders) append(spellings, folder.toLowerCase(), folder);
  return async (tagged) => {
    const matches = await matchFolders(ground, new Set(tagged.map(({ pattern }) => pattern)));
    const reached = [...withEnclosing([...foldersNamedBy(tagged), ...[...matches.values()].flat()])];
    return reached.flatMap((folder) => [folder, ...(spellings.get(folder.toLowerCase()) ?? [])]);
  };
}

/** `rules` are the source's without a tag. Gives a source that has just what `folders` get once a tag's are added. */
export function createNarrowing(
  source: OpenSource,
  rules: readonly Rule[],
): (tagged: readonly Rule[], folders: ReadonlySet<string>) => OpenSource {
  const { tree, offer } = source;
  // `rulesOf` gives the mappings first. A tag replaces those, and the root node that stands in for them.
  const mapped = Object.keys(offer.mappings).length;
  const byFolder = new Map<string, { rule: Rule; index: number }[]>();
  for (const [index, rule] of rules.entries()) {
    append(byFolder, chainTo(rule.pattern).findLast((above) => !isGlob(above) && !above.includes("{")) ?? ".", {
      rule,
      index,
    });
  }

  return (tagged, folders) => {
    const near = [...folders].flatMap((folder) => byFolder.get(folder) ?? []).sort((a, b) => a.index - b.index);
    const files = new Map<string, string[]>();
    for (const { rule, index } of near) {
      if (index < mapped || rule.layers[0]?.via === "root") files.set(rule.key, pathsOf(rule));
    }
    for (const rule of tagged) files.set(rule.key, pathsOf(rule));
    const placed = new Map<string, string[]>();
    for (const { rule, index } of near) {
      if (index >= mapped && !rule.layers[0]?.via) append(placed, pathsOf(rule).join(), rule.key);
    }
    const nodes = new Map<string, TreeNode>();
    for (const path of [...placed.keys(), ...[...files.values()].flat()]) {
      const node = tree?.nodes.get(path);
      if (tree && node) nodes.set(path, { ...node, paths: placed.get(path) ?? [] });
    }
    for (const path of [...nodes.keys()]) {
      for (const above of tree ? ancestorsOf(tree, path) : [])
        getOrAdd(nodes, above.path, () => ({ ...above, paths: [] }));
    }
    const mappings: Mappings = Object.fromEntries([...files].map(([key, paths]) => [key, { files: paths }]));
    return { ...source, offer: { mappings, tags: {} }, tree: tree && { ...tree, nodes } };
  };
}

const pathsOf = ({ layers }: Rule): string[] => layers.map(({ path }) => path);

/** The nodes that the targets below a folder need not bring along as ancestors. */
function carriedTo({ recipes }: Installed, folder: string): string[] {
  const paths = chainTo(folder).flatMap((above) => recipes.get(above)?.layers.map(({ path }) => path) ?? []);
  return paths.filter((path) => nameOf(path) === NODE_FILE);
}

/**
 * `plain` is the whole source without a tag. Gives the targets below the folders of `tagged` whose chains the tag may
 * have pushed past `limit`.
 */
export function createOverflow(
  plain: Installed,
  limit: number,
): (tagged: Installed, folders: ReadonlySet<string>) => string[] {
  const subfolders = new Map<string, string[]>();
  for (const folder of withEnclosing(plain.recipes.keys()))
    if (folder !== ".") append(subfolders, parentOf(folder), folder);
  const childrenOf = (folder: string): string[] => subfolders.get(folder) ?? [];
  const allBelow = (folder: string): string[] => childrenOf(folder).flatMap((child) => [child, ...allBelow(child)]);
  const longest = new Map<string, number>();
  const longestThrough = (folder: string): number =>
    getOrAdd(longest, folder, () =>
      childrenOf(folder).reduce((most, child) => Math.max(most, longestThrough(child)), plain.chainOf(folder)),
    );
  const longestFirst = memoize((folder) =>
    childrenOf(folder).toSorted((a, b) => longestThrough(b) - longestThrough(a)),
  );

  function longerThan(bytes: number, folder: string): string[] {
    const children = longestFirst(folder);
    const fitting = children.findIndex((child) => longestThrough(child) <= bytes);
    return children
      .slice(0, fitting < 0 ? undefined : fitting)
      .flatMap((child) => [child, ...longerThan(bytes, child)]);
  }

  return (tagged, folders) =>
    [...folders].flatMap((folder) => {
      if (tagged.chainOf(folder) > limit) return [];
      const carried = new Set(carriedTo(tagged, folder));
      // The targets below then bring along a node that they did not before, which may make any of them longer.
      if (carriedTo(plain, folder).some((path) => !carried.has(path))) return allBelow(folder);
      const growth = tagged.chainOf(folder) - plain.chainOf(folder);
      const isUnchanged = growth === 0 && carried.size === new Set(carriedTo(plain, folder)).size;
      return isUnchanged ? [] : longerThan(limit - growth, folder);
    });
}
