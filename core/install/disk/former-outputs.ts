import { sameData } from "../../base/records.js";
import { hasManifest, type Lock, type Target } from "../../formats/lock/lock.js";
import { findCached } from "./cache.js";
import type { FormerOutputs } from "./compare.js";
import type { Disk } from "./inspect.js";
import { outputsOf } from "./wanted-outputs.js";

export interface FormerOutputsInput {
  readonly replaced: readonly Lock[];
  readonly journal: readonly Lock[];
  /** The lock that is wanted. Knowing it spares a look at the targets whose outputs keep their places. */
  readonly next?: Lock;
  /** Sources whose cache holds nothing but what is wanted, beside those of the locks. */
  readonly cached?: Iterable<string>;
  /** Whether a source's cache is not to be looked at. */
  readonly isLeftAlone?: (source: string) => boolean;
}

function withoutUnmoved(lock: Lock, next: Lock | undefined): Lock {
  if (!next || lock.imported || !sameData(lock.settings, next.settings)) return lock;
  const moves = ([folder, { linkAs, outputs }]: [string, Target]): boolean => {
    const now = next.targets.get(folder);
    return !sameData(linkAs, now?.linkAs) || !sameData(outputs, now?.outputs);
  };
  return { ...lock, targets: new Map([...lock.targets].filter(moves)) };
}

/** The outputs that leave unless they are still wanted: those of earlier locks, and whatever lies in their caches. */
export function formerOutputs(
  disk: Disk,
  { replaced, journal, next, cached = [], isLeftAlone }: FormerOutputsInput,
): FormerOutputs {
  const locked = [...replaced, ...journal].filter(hasManifest).flatMap(({ sources }) => [...sources.keys()]);
  const caches = [...new Set([...cached, ...locked])].flatMap((name) =>
    isLeftAlone?.(name) ? [] : findCached(disk, name),
  );
  return {
    replaced: [...replaced.flatMap((lock) => outputsOf(withoutUnmoved(lock, next), "copies")), ...caches],
    journal: journal.flatMap((lock) => outputsOf(lock, "links")),
  };
}
