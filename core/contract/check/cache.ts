/** Git ignores the cache, but agents read it and can write to it, so it is held against the lock's digests. */
import { digestOf, findCached } from "../../disk/cache.js";
import { readJournalCache } from "../../disk/journal.js";
import { CACHE } from "../../disk/layout.js";
import type { Survey } from "../../disk/survey.js";
import { hasManifest, type Lock } from "../../lock/lock.js";

/** The cached files that neither the base's lock nor one of `others` vouches for. An absent cache is no edit. */
export function editedCache({ disk, lock }: Survey, others: readonly Lock[]): string[] {
  return [...(hasManifest(lock) ? lock.sources.keys() : [])].flatMap((name) => {
    const folder = `${CACHE}/${name}`;
    if (disk.folder(folder) === "barred") return folder;
    const found = findCached(disk, name);
    const digest = digestOf(name, found);
    const pinned = [...others, lock].flatMap(({ sources }) => sources.get(name)?.digest ?? []);
    if (digest === undefined || pinned.includes(digest)) return [];

    const wanted = pinned.map((sum) => readJournalCache(disk, name, sum)).find((files) => files.length > 0);
    if (!wanted) return folder;
    const [now, then] = [found, wanted].map((files) => new Map(files.map(({ path, sha256 }) => [path, sha256])));
    return [...found, ...wanted].map(({ path }) => path).filter((path) => now?.get(path) !== then?.get(path));
  });
}
