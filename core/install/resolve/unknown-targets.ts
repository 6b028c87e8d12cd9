/** Checks the folders that people name against those that a source maps under any of its tags. */
import { chainTo } from "../../base/paths.js";
import { suggest } from "../../base/suggest.js";
import { quoteAll } from "../../base/words.js";
import { withInherited } from "../../formats/lock/dependencies.js";
import { DEFAULT_TAG } from "../../formats/manifest/manifest.js";
import { type FolderContext, isGlob, matchFolders, remapFolder } from "./folders.js";
import { type MappingRule, rulesOf } from "./mapping-rules.js";
import type { ResolvedSource } from "./source-loader.js";
import type { Sources } from "./target-specs.js";

export interface Mismatch {
  readonly message: string;
  readonly hint: string;
}

function ownRules(source: ResolvedSource, tag: string | undefined): MappingRule[] {
  const { tree, offer } = source;
  const isEmpty = !tree && Object.keys({ ...offer.mappings, ...offer.tags }).length === 0;
  const tags = tag === undefined ? [DEFAULT_TAG, ...Object.keys(offer.tags)] : [tag];
  return isEmpty ? [] : tags.flatMap((one) => rulesOf(source, one, false, []));
}

/** A source's rules and those that it inherits, each keyed as that source names the folder. Without `tag`, under any. */
export function rulesUnder(sources: Sources, name: string, tag?: string): MappingRule[] {
  const rules = new Map<string, MappingRule[]>();
  for (const member of withInherited(sources, name)) {
    const source = sources.get(member) as ResolvedSource;
    const inherited = Object.entries(source.requires ?? {}).flatMap(([other, { remap }]) =>
      (rules.get(other) ?? []).map((rule) => ({ ...rule, key: remapFolder(remap, rule.key) })),
    );
    const all = [...inherited, ...ownRules(source, member === name ? tag : undefined)];
    rules.set(member, [...new Map(all.map((rule) => [`${rule.key}\n${rule.pattern}`, rule])).values()]);
  }
  return rules.get(name) ?? [];
}

function mismatch(name: string, folder: string, offered: ReadonlySet<string>): Mismatch {
  const usual = offered.size > 0 ? `it maps ${quoteAll(offered)}` : "it maps no folder";
  const hint = folder.includes(",") ? "separate folders with spaces, not commas" : suggest(folder, offered);
  return { message: `\`${name}\` has no mapping for \`${folder}\``, hint: hint ?? usual };
}

/** The chosen targets that no rule names, by its key, by its folder here, or through a glob. */
export async function unknownTargets(
  name: string,
  rules: readonly MappingRule[],
  chosen: readonly string[],
  context: FolderContext,
): Promise<Mismatch[]> {
  const named = new Set(rules.flatMap(({ key, pattern }) => [key, pattern]));
  const globs = chosen.every((folder) => named.has(folder)) ? [] : [...named].filter(isGlob);
  const matches = await matchFolders({ ...context, isChosen: () => true }, globs);
  const offered = new Set([...named, ...[...matches.values()].flat()]);
  return chosen.filter((folder) => !offered.has(folder)).map((folder) => mismatch(name, folder, offered));
}

/** The folders to remap that no rule lies in. */
export function unknownRemaps(sources: Sources, name: string, folders: readonly string[]): Mismatch[] {
  const keys = folders.length > 0 ? rulesUnder(sources, name).map(({ key }) => key) : [];
  const offered = new Set(keys.flatMap(chainTo));
  return folders.filter((folder) => !offered.has(folder)).map((folder) => mismatch(name, folder, new Set(keys)));
}
