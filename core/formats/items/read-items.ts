/** Reads the items that a source offers and a project selects. */
import { ContextsError } from "../../base/error.js";
import { checkCount } from "../../base/limits.js";
import { parentOf } from "../../base/paths.js";
import { suggest } from "../../base/suggest.js";
import { slugOf } from "../../base/words.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { type Candidate, candidatesOf } from "./candidates.js";
import { invalidItem } from "./frontmatter.js";
import type { Item } from "./item.js";
import { type ItemSource, loadItemFiles } from "./item-files.js";
import type { ItemPatterns } from "./item-id.js";
import { declaredDefinitions, findLayout } from "./layouts.js";
import { type GitAddress, readListedPlugins } from "./manifests.js";
import { isNamedByPlace, type Located, locate, nameKey, withUniqueNames } from "./names.js";
import { type Omission, sayStrayLink } from "./omissions.js";
import { loadFolderLinks, strayLinks } from "./places.js";
import { entriesFor, isExclusion, type Selectable, selectsItem, selectsWhole } from "./selection.js";

export interface ItemQuery {
  /** How messages name the source. */
  readonly source: string;
  /** Where the source is, to recognise an entry of its marketplace that leads back to it. */
  readonly address?: GitAddress;
  /** From the source's manifest: its root's, then its tag's, which win a name. Absent for a repo read as it stands. */
  readonly declared?: readonly ItemPatterns[];
  /** `kind`, `kind:name` or `plugin:name`; `!` leaves out. Default: all. */
  readonly only?: readonly string[];
  /** Files and folders that are not on offer, because `contexts` installed them into this source's folder. */
  readonly skipped?: readonly string[];
  /** Return a selected item that cannot be read under `faulty`, and do not throw. */
  readonly listsFaults?: boolean;
}

export interface FaultyItem extends Selectable {
  readonly path: string;
  readonly fault: string;
  readonly error: ContextsError;
}

export interface SelectedItems {
  readonly items: readonly Item[];
  readonly faulty: readonly FaultyItem[];
  /** The entries of `only` that name nothing on offer, each with a hint. */
  readonly unmatched: readonly { readonly entry: string; readonly hint: string }[];
  /** What the source holds that is no item, such as a hook that is a prompt, a sentence each. */
  readonly notes: readonly string[];
}

/** An entry of a marketplace, or a dependency of an APM package, that lives in another repo. */
export interface RemotePlugin extends GitAddress {
  readonly name: string;
}

interface Offered extends Selectable {
  readonly candidate: Candidate;
}

async function candidatesIn(from: ItemSource, located: readonly Located[]): Promise<Candidate[]> {
  await from.snapshot.load(located.map(({ definition }) => definition.path));
  const candidates = located.flatMap((one) => candidatesOf(from, one));
  // One file may hold any number of servers.
  checkCount("items", candidates.length);
  return candidates;
}

/**
 * The items that `only` probably names, and those that their names depend on. A name is usually that of the file or
 * folder, and then the rest of a large repo need not be fetched.
 */
async function likelyCandidates(
  from: ItemSource,
  all: readonly Located[],
  only: readonly string[],
): Promise<Candidate[]> {
  // A tag's item replaces the root's by its name, wherever it lies.
  if (only.every(isExclusion) || all.some(({ definition }) => definition.rank)) return candidatesIn(from, all);
  const mayBeNamed = ({ definition: { kind }, plugins, byPlace, withPrefix }: Located): boolean =>
    [byPlace, withPrefix].some((name) => entriesFor({ kind, name, plugins }).some((entry) => only.includes(entry))) ||
    (kind === "mcp" && only.some((entry) => entry.startsWith("mcp:")));
  const placeOf = ({ definition, byPlace }: Located): string => nameKey(definition.kind, byPlace);
  const places = new Set(all.filter(mayBeNamed).map(placeOf));
  const first = await candidatesIn(
    from,
    all.filter((one) => places.has(placeOf(one))),
  );
  const kinds = new Set(first.flatMap((one) => (isNamedByPlace(one) ? [] : one.located.definition.kind)));
  if (kinds.size === 0) return first;
  return candidatesIn(
    from,
    all.filter((one) => places.has(placeOf(one)) || kinds.has(one.definition.kind)),
  );
}

function offerOf(candidates: readonly Candidate[]): Offered[] {
  return withUniqueNames(candidates).map((candidate) => {
    const { name, located } = candidate;
    return { kind: located.definition.kind, name, plugins: located.plugins, candidate };
  });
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
    // The name may stand in a file that cannot be read.
    const fault = offered.find(({ kind, candidate }) => candidate.fault && entry.startsWith(`${kind}:`))?.candidate
      .fault;
    const otherwise = fault ? `it may be in a faulty file: ${fault.message}` : "see what it offers with `--list`";
    return { entry, hint: suggest(entry, [...known]) ?? otherwise };
  });
}

/** A skill stands alone, but any other item may count on the parts of its plugin that are left out. */
function notesOn(omissions: readonly Omission[], only: readonly string[], selected: readonly Offered[]): string[] {
  const inUse = new Set<string | undefined>(selected.flatMap(({ kind, plugins }) => (kind === "skill" ? [] : plugins)));
  return omissions.flatMap(({ plugin, message }) => (selectsWhole(only, plugin) || inUse.has(plugin) ? message : []));
}

export async function readItems(snapshot: Snapshot, query: ItemQuery): Promise<SelectedItems> {
  const { source, declared, only = [], skipped = [] } = query;
  const from = { source, snapshot };
  const isSkipped = new Set(skipped);
  await loadFolderLinks(snapshot);
  const listed = declared ? [] : await readListedPlugins(from, query.address);
  const layout = declared
    ? { definitions: declaredDefinitions(from, declared), omissions: [] }
    : await findLayout(from, listed);
  const definitions = layout.definitions.filter(({ path }) => !isSkipped.has(path) && !isSkipped.has(parentOf(path)));
  checkCount("items", definitions.length);
  const plugins = [...listed.map(({ name }) => name), ...layout.omissions.flatMap(({ plugin }) => plugin ?? [])];

  const located = locate(source, definitions);
  let offered = offerOf(await likelyCandidates(from, located, only));
  if (unmatchedIn(offered, only, plugins).length > 0) offered = offerOf(await candidatesIn(from, located));
  const selected = offered.filter((item) => selectsItem(only, item));
  await loadItemFiles(
    from,
    selected.map(({ candidate }) => ({ folder: parentOf(candidate.located.definition.path), paths: candidate.paths })),
  );
  const [items, faulty] = [[] as Item[], [] as FaultyItem[]];
  const strays = declared || !selectsWhole(only) ? [] : strayLinks(snapshot).filter((path) => !isSkipped.has(path));
  const notes = [...notesOn(layout.omissions, only, selected), ...strays.map((path) => sayStrayLink(source, path))];
  for (const { candidate, kind, name, plugins: own } of selected) {
    const item = await candidate.read(notes).catch((error: unknown) => {
      if (!query.listsFaults || !(error instanceof ContextsError)) throw error;
      faulty.push({
        kind,
        name,
        plugins: own,
        path: candidate.located.definition.path,
        fault: error.message,
        error,
      });
    });
    if (item) items.push({ ...item, name, plugins: own });
  }
  return { items, faulty, unmatched: unmatchedIn(offered, only, plugins), notes: [...new Set(notes)] };
}

/** Those that `only` names as plugins or, where it names nothing, all that it does not leave out. */
export async function findRemotePlugins(
  snapshot: Snapshot,
  { source, address, only = [] }: ItemQuery,
): Promise<RemotePlugin[]> {
  const listed = await readListedPlugins({ source, snapshot }, address);
  return listed.flatMap(({ name, listedIn, location }): RemotePlugin | [] => {
    // Messages call it by its name as a source.
    const isSelected = selectsWhole(only, name) && !only.includes(`!plugin:${slugOf(name)}`);
    if ("repo" in location && isSelected) return { name: slugOf(name), ...location.repo };
    if (!("obstacle" in location) || !only.includes(`plugin:${name}`)) return [];
    throw invalidItem(`${source}:${listedIn}`, undefined, `\`${name}\` cannot be installed: ${location.obstacle}`);
  });
}
