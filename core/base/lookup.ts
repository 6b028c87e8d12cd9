import { append, getOrAdd } from "./records.js";

/** An array, or a map's values. It must not change once it has been searched. */
export interface Collection<T> {
  values(): Iterable<T>;
}

interface Index<T> {
  readonly all: readonly T[];
  readonly places: ReadonlyMap<string, readonly number[]>;
}

type Lookup<T> = <Item extends T>(items: Collection<Item>, keys: Iterable<string>) => Item[];

/** Finds the items that have any of some keys, in their own order. A collection is indexed at its first search. */
export function lookupBy<T>(keysOf: (item: T) => readonly string[]): Lookup<T> {
  const indexes = new WeakMap<Collection<T>, Index<T>>();
  function index(items: Collection<T>): Index<T> {
    const all = [...items.values()];
    const places = new Map<string, number[]>();
    for (const [place, item] of all.entries()) for (const key of keysOf(item)) append(places, key, place);
    return { all, places };
  }
  return <Item extends T>(items: Collection<Item>, keys: Iterable<string>) => {
    const { all, places } = getOrAdd(indexes, items, index);
    const found = new Set<number>();
    for (const key of new Set(keys)) for (const place of places.get(key) ?? []) found.add(place);
    return [...found].sort((a, b) => a - b).map((place) => all[place] as Item);
  };
}
