/** Git ignores the cache, but agents read it and can write to it, so it is compared with the lock's digests. */
import { hasManifest, type Lock } from "../../formats/lock/lock.js";
import { digestOf, findCached } from "../../install/disk/cache.js";
import { readJournalCache } from "../../install/disk/journal.js";
import { CACHE } from "../../install/disk/layout.js";
import type { ProjectState } from "../../install/disk/project-state.js";

/** The cached files that match neither the base's lock nor one of `others`. An absent cache is no edit. */
export function editedCache({ disk, lock }: ProjectState, others: readonly Lock[]): string[] {
  return [...(hasManifest(lock) ? lock.sources.keys() : [])].flatMap((name) => {
    const folder = `${CACHE}/${name}`;
    if (disk.folder(folder) === "barred") return folder;
    const found = findCached(disk, name);
    const digest = digestOf(name, found);
    const pinned = [...others, lock].flatMap(({ sources }) => sources.get(name)?.digest ?? []);
    if (digest === undefined || pinned.includes(digest)) return [];

    const wanted = pinned.map((sum) => readJournalCache(disk, lock, name, sum)).find((files) => files.length > 0);
    if (!wanted) return folder;
    const [now, then] = [found, wanted].map((files) => new Map(files.map(({ path, sha256 }) => [path, sha256])));
    return [...found, ...wanted].map(({ path }) => path).filter((path) => now?.get(path) !== then?.get(path));
  });
}
