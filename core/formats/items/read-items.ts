/** Reads the items that a source offers and a project selects. */
import { ContextsError } from "../../base/error.js";
import { checkCount } from "../../base/limits.js";
import { nameOf, normalizePath, parentOf } from "../../base/paths.js";
import { append, isObject } from "../../base/records.js";
import { suggest } from "../../base/suggest.js";
import { freeName, slugOf } from "../../base/words.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { type Candidate, candidatesOf, nameByPlace } from "./candidates.js";
import { invalidItem, textField } from "./frontmatter.js";
import type { Item } from "./item.js";
import type { ItemSource } from "./item-files.js";
import { type ItemPatterns, itemId } from "./item-id.js";
import { type Definition, declaredDefinitions, findDefinitions, readMarketplace } from "./layouts.js";
import { entriesFor, isExclusion, type Selectable, selectsItem } from "./selection.js";

export interface ItemQuery {
  /** How messages name the source. */
  readonly source: string;
  /** From the source's manifest: its root's, then its tag's, which win a name. Absent for a repo read as it stands. */
  readonly declared?: readonly ItemPatterns[];
  /** `kind`, `kind:name` or `plugin:name`; `!` leaves out. Default: all. */
  readonly only?: readonly string[];
  /** Files and folders that are not on offer, because `contexts` installed them into this source's folder. */
  readonly skipped?: readonly string[];
  /** Return a selected item that cannot be read under `faulty`, and do not throw. */
  readonly listsFaults?: boolean;
}

interface FaultyItem extends Selectable {
  readonly path: string;
  readonly fault: string;
}

export interface SelectedItems {
  readonly items: readonly Item[];
  readonly faulty: readonly FaultyItem[];
  /** The entries of `only` that name nothing on offer, each with a hint. */
  readonly unmatched: readonly { readonly entry: string; readonly hint: string }[];
  /** What the source holds that is no item, such as a hook that is a prompt, a sentence each. */
  readonly notes: readonly string[];
}

/** A marketplace entry that lives in another repo. */
export interface RemotePlugin {
  readonly name: string;
  readonly url: string;
  readonly path?: string;
  readonly ref?: string;
}

interface Offered extends Selectable {
  readonly candidate: Candidate;
}

/**
 * Gives each item a name of its own. Where several share one, each takes the name of its plugin or folder as a
 * prefix, which does not depend on what else is selected.
 */
function withUniqueNames(candidates: readonly Candidate[]): Offered[] {
  const byId = new Map<string, Candidate[]>();
  for (const candidate of candidates) append(byId, itemId(candidate).toLowerCase(), candidate);
  return [...byId.values()].flatMap((sharing) => {
    const rank = Math.max(...sharing.map(({ definition }) => definition.rank ?? 0));
    const byPath = new Map<string, Candidate[]>();
    for (const one of sharing) if ((one.definition.rank ?? 0) === rank) append(byPath, one.definition.path, one);
    const taken = new Set<string>();
    return [...byPath].map(([path, same]): Offered => {
      const candidate = same[0] as Candidate;
      const plugins = [...new Set(same.flatMap(({ definition }) => definition.plugin ?? []))];
      const above = parentOf(candidate.kind === "skill" ? parentOf(path) : path);
      const prefixed = `${slugOf(plugins[0] ?? nameOf(above))}-${candidate.name}`.replace(/^-/, "");
      const name = byPath.size > 1 ? freeName(prefixed, (other) => taken.has(other)) : candidate.name;
      taken.add(name);
      return { kind: candidate.kind, name, plugins, candidate };
    });
  });
}

/**
 * The definitions that must be read to answer `only`. A name is usually that of the file or folder, and then the rest
 * of a large repo need not be fetched.
 */
function definitionsToRead(
  from: ItemSource,
  all: readonly Definition[],
  only: readonly string[],
): readonly Definition[] {
  const wanted = only.filter((entry) => !isExclusion(entry));
  if (wanted.length === 0 || wanted.some((entry) => !entry.includes(":") || entry.startsWith("plugin:"))) return all;
  const idOf = (definition: Definition): string => `${definition.kind}:${nameByPlace(from, definition)}`;
  return all.filter((definition) => wanted.includes(idOf(definition)));
}

/** A settings file that cannot be read gives no names, so it stands as one item that throws its fault when read. */
function candidatesOrFault(from: ItemSource, definition: Definition): Candidate[] {
  try {
    return candidatesOf(from, definition);
  } catch (error) {
    const name = nameByPlace(from, definition);
    return [{ definition, kind: definition.kind, name, paths: [], read: () => Promise.reject(error as Error) }];
  }
}

async function offeredBy(
  from: ItemSource,
  definitions: readonly Definition[],
  listsFaults = false,
): Promise<Offered[]> {
  await from.snapshot.load(definitions.map(({ path }) => path));
  const read = listsFaults ? candidatesOrFault : candidatesOf;
  return withUniqueNames(definitions.flatMap((definition) => read(from, definition)));
}

function unmatchedIn(
  offered: readonly Offered[],
  only: readonly string[],
  plugins: readonly string[],
): SelectedItems["unmatched"] {
  const known = new Set(["instructions", ...offered.flatMap(entriesFor), ...plugins.map((name) => `plugin:${name}`)]);
  return only.flatMap((entry) => {
    // What is left out need not exist.
    if (isExclusion(entry) || known.has(entry)) return [];
    return { entry, hint: suggest(entry, [...known]) ?? "see what it offers with `--list`" };
  });
}

export async function readItems(snapshot: Snapshot, query: ItemQuery): Promise<SelectedItems> {
  const { source, declared, only = [], skipped = [] } = query;
  const from = { source, snapshot };
  const isSkipped = new Set(skipped);
  const found = declared ? declaredDefinitions(from, declared) : await findDefinitions(from);
  const definitions = found.filter(({ path }) => !isSkipped.has(path) && !isSkipped.has(parentOf(path)));
  checkCount("items", definitions.length);
  const plugins = ((!declared && (await readMarketplace(from))) || []).map(({ name }) => String(name));

  const likely = definitionsToRead(from, definitions, only);
  let offered = await offeredBy(from, likely, query.listsFaults);
  if (likely !== definitions && unmatchedIn(offered, only, plugins).length > 0) {
    offered = await offeredBy(from, definitions, query.listsFaults);
  }
  const selected = offered.filter((item) => selectsItem(only, item));
  await snapshot.load(selected.flatMap(({ candidate }) => candidate.paths));
  const [items, faulty, notes] = [[] as Item[], [] as FaultyItem[], [] as string[]];
  for (const { candidate, name, plugins: own } of selected) {
    const item = await candidate.read(notes).catch((error: unknown) => {
      if (!query.listsFaults || !(error instanceof ContextsError)) throw error;
      faulty.push({ kind: candidate.kind, name, plugins: own, path: candidate.definition.path, fault: error.message });
    });
    if (item) items.push({ ...item, name, plugins: own });
  }
  return { items, faulty, unmatched: unmatchedIn(offered, only, plugins), notes };
}

/** Those that `only` names as plugins or, where it names nothing, all that it does not leave out. */
export async function findRemotePlugins(snapshot: Snapshot, { source, only = [] }: ItemQuery): Promise<RemotePlugin[]> {
  const entries = (await readMarketplace({ source, snapshot })) ?? [];
  return entries.flatMap(({ name, source: address }): RemotePlugin | [] => {
    const entry = `plugin:${String(name)}`;
    const isSelected = !only.includes(`!${entry}`) && (only.includes(entry) || only.every(isExclusion));
    if (!isObject(address) || !isSelected) return [];
    const [url, path, ref] = [address.repo ?? address.url, address.path, address.sha ?? address.ref].map(textField);
    if (url && ["github", "url", "git-subdir"].includes(String(address.source))) {
      return { name: slugOf(String(name)), url, path: path && normalizePath(path), ref };
    }
    if (!only.includes(entry)) return [];
    throw invalidItem(
      `${source}:.claude-plugin/marketplace.json`,
      undefined,
      `\`${String(name)}\` is not in a git repo, so it cannot be pinned`,
    );
  });
}
