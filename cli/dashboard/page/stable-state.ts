/** The page refreshes by itself, but what a person is about to decide on must not change while they read it. */
import { useState } from "preact/hooks";

/** It is outside the components, since an error that shows in their place discards their state. */
const versionsRead = new Map<string, string>();

/** Whether `version` is the one of `subject` that was first shown or last accepted, and a function that accepts it. */
export function useReadVersion(subject: string, version: string): [isRead: boolean, accept: () => void] {
  const [, setAccepted] = useState<string>();
  function accept(): void {
    versionsRead.set(subject, version);
    setAccepted(version);
  }
  if (!versionsRead.has(subject)) versionsRead.set(subject, version);
  return [versionsRead.get(subject) === version, accept];
}

export interface StableEntry<T> {
  readonly key: string;
  readonly item: T;
  /** It has left the list, and only keeps its place. */
  readonly isGone: boolean;
  /** Lets it give up its place once it has left the list. */
  readonly dismiss: () => void;
}

/** A list in which nothing moves by itself: new items come last, and one that leaves stays until it is dismissed. */
export function useStableList<T>(items: readonly T[], keyOf: (item: T) => string): StableEntry<T>[] {
  const [shown] = useState(() => new Map<string, T>());
  const [dismissed, setDismissed] = useState<readonly string[]>([]);
  const present = new Map(items.map((item) => [keyOf(item), item]));
  for (const [key, item] of present) shown.set(key, item);
  return [...shown]
    .filter(([key]) => present.has(key) || !dismissed.includes(key))
    .map(([key, item]) => ({
      key,
      item,
      isGone: !present.has(key),
      dismiss: () => setDismissed((keys) => [...keys, key]),
    }));
}
