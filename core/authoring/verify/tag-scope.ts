/**
 * A tag changes few of a source's folders. These functions cut the source down to them, so that checking every tag
 * costs what the tags hold, and not the whole source once for each.
 */
import { lookupBy } from "../../base/lookup.js";
import { memoize } from "../../base/memoize.js";
import { chainTo, nameOf, parentOf } from "../../base/paths.js";
import { append, getOrAdd } from "../../base/records.js";
import type { Mappings } from "../../formats/manifest/manifest.js";
import type { ParsedTree } from "../../formats/tree/read.js";
import { ancestorsOf, NODE_FILE } from "../../formats/tree/tree.js";
import type { TargetSpec } from "../../install/render/inputs.js";
import { matchFolders } from "../../install/resolve/folders.js";
import type { MappingRule } from "../../install/resolve/mapping-rules.js";
import type { ResolvedSource } from "../../install/resolve/source-loader.js";
import { diskOfFolders, withEnclosing } from "../folders.js";

/** Some folders of a project, installed. */
export interface SimulatedTargets {
  readonly targetSpecs: ReadonlyMap<string, TargetSpec>;
  /** The size of a folder's own file, and that of all the files from the root down to it. */
  readonly sizeOf: (folder: string) => number;
  readonly chainOf: (folder: string) => number;
}

/** A glob stands for itself, since `packages/*` matches a folder of that very name. */
export function foldersNamedBy(rules: readonly MappingRule[]): string[] {
  return rules.map(({ pattern }) => pattern.replaceAll(/\{([^{},]*),[^{}]*\}/g, "$1"));
}

/** For the rules of a tag, the folders that they reach and those that differ from one of these only in letter case. */
export function createTagFolderFinder(
  folders: ReadonlySet<string>,
): (tagged: readonly MappingRule[]) => Promise<string[]> {
  const context = { disk: diskOfFolders(folders), checkout: undefined, isChosen: () => true };
  const spellings = new Map<string, string[]>();
  for (const folder of folders) append(spellings, folder.toLowerCase(), folder);
  return async (tagged) => {
    const matches = await matchFolders(context, new Set(tagged.map(({ pattern }) => pattern)));
    const reached = [...withEnclosing([...foldersNamedBy(tagged), ...[...matches.values()].flat()])];
    return reached.flatMap((folder) => [folder, ...(spellings.get(folder.toLowerCase()) ?? [])]);
  };
}

const pathsOf = ({ layers }: MappingRule): string[] => layers.map(({ path }) => path);

/** The deepest folder that holds all that the rule can match. */
const anchorOf = ({ pattern }: MappingRule): string =>
  chainTo(pattern).findLast((above) => !/[*?{]/.test(above)) ?? ".";

/** The tree with just these files and their ancestors, and with no `paths:` but those that `fromNodes` stand for. */
function narrowTree(tree: ParsedTree, files: readonly string[], fromNodes: readonly MappingRule[]): ParsedTree {
  const keys = new Map<string, string[]>();
  for (const rule of fromNodes) for (const path of pathsOf(rule)) append(keys, path, rule.key);
  const kept = [...keys.keys(), ...files].flatMap((path) =>
    [...ancestorsOf(tree, path), tree.nodes.get(path) ?? []].flat(),
  );
  return { ...tree, nodes: new Map(kept.map((node) => [node.path, { ...node, paths: keys.get(node.path) ?? [] }])) };
}

/** `rules` are the source's without a tag. Gives a source that has just what `folders` get once a tag's are added. */
export function createSourceNarrower(
  source: ResolvedSource,
  rules: readonly MappingRule[],
): (tagged: readonly MappingRule[], folders: ReadonlySet<string>) => ResolvedSource {
  const { tree, offer } = source;
  const rulesIn = lookupBy<MappingRule>((rule) => [anchorOf(rule)]);
  // `rulesOf` gives the mappings first. A tag replaces those, and the root node that stands in for them.
  const mappingCount = Object.keys(offer.mappings).length;
  const replaceable = new Set(rules.filter(({ layers }, index) => index < mappingCount || layers[0]?.via === "root"));

  return (tagged, folders) => {
    const near = rulesIn(rules, [...folders]);
    const mapped = [...near.filter((rule) => replaceable.has(rule)), ...tagged];
    const mappings: Mappings = Object.fromEntries(mapped.map((rule) => [rule.key, { files: pathsOf(rule) }]));
    const fromNodes = near.filter((rule) => !replaceable.has(rule));
    return {
      ...source,
      offer: { mappings, tags: {} },
      tree: tree && narrowTree(tree, mapped.flatMap(pathsOf), fromNodes),
    };
  };
}

/** The nodes that the targets below a folder need not bring along as ancestors. */
function carriedTo({ targetSpecs }: SimulatedTargets, folder: string): string[] {
  const paths = chainTo(folder).flatMap((above) => targetSpecs.get(above)?.layers.map(({ path }) => path) ?? []);
  return paths.filter((path) => nameOf(path) === NODE_FILE);
}

/**
 * `plain` is the whole source without a tag. Gives the targets below the folders of `tagged` whose chains the tag may
 * have pushed past `limit`.
 */
export function createOverflowFinder(
  plain: SimulatedTargets,
  limit: number,
): (tagged: SimulatedTargets, folders: ReadonlySet<string>) => string[] {
  const subfolders = new Map<string, string[]>();
  for (const folder of withEnclosing(plain.targetSpecs.keys())) {
    if (folder !== ".") append(subfolders, parentOf(folder), folder);
  }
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
