/**
 * Gives each item a name of its own, which does not depend on what else is selected. Where several share a name, each
 * takes that of its plugin or folder as a prefix. An item that is called as its file or folder is comes first, so
 * its name can be settled without reading the rest of a large repo.
 */
import { nameOf, parentOf } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { freeName, slugOf } from "../../base/words.js";
import type { Definition } from "./definitions.js";
import { type ItemKind, isItemName } from "./item-id.js";

/** A definition that several plugins may share, with the names that its path gives it. */
export interface Located {
  readonly definition: Definition;
  readonly plugins: readonly string[];
  readonly byPlace: string;
  /** Kept free for it, in case another has the same name. */
  readonly withPrefix: string;
}

/** An item under the name that its author gave it. */
interface Named {
  readonly located: Located;
  readonly name: string;
}

export const nameKey = (kind: ItemKind, name: string): string => `${kind}:${name.toLowerCase()}`;

export function safeName(written: string | undefined, otherwise: string): string {
  const name = [written, otherwise].map((one = "") => (isItemName(one) ? one : slugOf(one, 64))).find(isItemName);
  return name ?? "unnamed";
}

/** `commands/git/commit.toml` is `git-commit`. */
function nameByPlace(source: string, { kind, path, root, plugin, inline, isContextFile }: Definition): string {
  const folder = parentOf(path);
  if (kind === "skill") return safeName(folder === "." ? source : nameOf(folder), source);
  if (inline || isContextFile || kind === "mcp") return safeName(plugin, source);
  const inFolder = kind === "command" ? /(?:^|\/)(?:commands|prompts)\/(.+)/.exec(path)?.[1] : undefined;
  const stem = (inFolder ?? nameOf(path)).replace(/(?:\.(?:agent|prompt|instructions|chatmode))?\.\w+$/, "");
  if (kind !== "hook" || !["hooks", "settings"].includes(stem)) return safeName(stem.replaceAll("/", "-"), source);
  const hasOwnFolder = folder !== root && nameOf(parentOf(folder)) === "hooks";
  return safeName(hasOwnFolder ? nameOf(folder) : plugin, source);
}

/** Takes a name that is not in `taken`, and adds it there. */
function takePrefixed({ kind, path, plugin }: Definition, name: string, taken: Set<string>): string {
  const prefix = slugOf(plugin ?? nameOf(parentOf(kind === "skill" ? parentOf(path) : path)), 60);
  const wanted = prefix === "" || prefix === name ? name : safeName(`${prefix}-${name}`, name);
  const free = freeName(wanted, (other) => taken.has(nameKey(kind, other)));
  taken.add(nameKey(kind, free));
  return free;
}

export function locate(source: string, definitions: readonly Definition[]): Located[] {
  const byFile = new Map<unknown, Definition[]>();
  for (const one of definitions) append(byFile, one.inline ?? `${one.kind}:${one.path}`, one);
  const placed = [...byFile.values()].map((same) => {
    const definition = { ...(same[0] as Definition), rank: same.at(-1)?.rank };
    const plugins = [...new Set(same.flatMap(({ plugin }) => plugin ?? []))];
    return { definition, plugins, byPlace: nameByPlace(source, definition) };
  });
  const taken = new Set(placed.map(({ definition, byPlace }) => nameKey(definition.kind, byPlace)));
  return placed.map((one) => ({ ...one, withPrefix: takePrefixed(one.definition, one.byPlace, taken) }));
}

/** Whether its name can be settled once the definitions with the same name by place are read. */
export function isNamedByPlace({ located, name }: Named): boolean {
  return located.definition.kind !== "mcp" && (name === located.byPlace || name === located.withPrefix);
}

const keyOf = ({ located, name }: Named): string => nameKey(located.definition.kind, name);

function byName<T extends Named>(items: readonly T[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

function withoutOutranked<T extends Named>(items: readonly T[]): T[] {
  const rankOf = ({ located }: T): number => located.definition.rank ?? 0;
  return [...byName(items).values()].flatMap((sharing) => {
    const highest = Math.max(...sharing.map(rankOf));
    return sharing.filter((item) => rankOf(item) === highest);
  });
}

/** With an item that is not named by its place, `items` must hold all of its kind. */
export function withUniqueNames<T extends Named>(items: readonly T[]): T[] {
  const kept = withoutOutranked(items);
  const settled = [...byName(kept.filter(isNamedByPlace)).values()].flatMap((sharing) =>
    sharing.length === 1 ? sharing : sharing.map((item) => ({ ...item, name: item.located.withPrefix })),
  );
  const others = byName(kept.filter((item) => !isNamedByPlace(item)));
  const used = new Set([...settled, ...kept.filter(isNamedByPlace)].map(keyOf));
  const taken = new Set([...used, ...others.keys()]);
  const rest = [...others].flatMap(([key, sharing]) =>
    sharing.length === 1 && !used.has(key)
      ? sharing
      : sharing.map((item) => ({ ...item, name: takePrefixed(item.located.definition, item.name, taken) })),
  );
  return [...settled, ...rest];
}
