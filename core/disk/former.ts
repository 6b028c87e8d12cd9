import { hasManifest, type Lock } from "../lock/lock.js";
import { findCached } from "./cache.js";
import type { Former } from "./compare.js";
import type { Disk } from "./inspect.js";
import { outputsOf } from "./outputs.js";

/**
 * The outputs that leave unless they are still wanted: those of the `replaced` locks and of the journal, and whatever
 * lies in the caches of their sources and of the `cached` ones. A cache that `isLeftAlone` is not looked at.
 */
export function formerOutputs(
  disk: Disk,
  replaced: readonly Lock[],
  journal: readonly Lock[],
  cached: Iterable<string> = [],
  isLeftAlone: (source: string) => boolean = () => false,
): Former {
  const locked = [...replaced, ...journal].filter(hasManifest).flatMap(({ sources }) => [...sources.keys()]);
  const caches = [...new Set([...cached, ...locked])].flatMap((name) =>
    isLeftAlone(name) ? [] : findCached(disk, name),
  );
  return {
    replaced: [...replaced.flatMap((lock) => outputsOf(lock, "copies")), ...caches],
    journal: journal.flatMap((lock) => outputsOf(lock, "links")),
  };
}
