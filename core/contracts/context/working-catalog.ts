/** The catalog of a tree that is being edited, and so has no digest. The store keeps the last one of each folder. */
import { sha256 } from "../../base/hash.js";
import { getOrAdd } from "../../base/records.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { readMemo, writeMemo } from "../../sources/store/store.js";
import { buildCatalog, type Catalog } from "./catalog.js";
import { countTokens, type LinkTargets } from "./passage.js";

interface CachedCatalog {
  readonly catalog: Catalog;
  /** The hash of the list of files. */
  readonly listing: string;
  /** The hash of each file that went into it, in the order read: the ignore file comes before what it lets in. */
  readonly files: readonly (readonly [path: string, hash: string])[];
  /** Tokens by the hash of the text. Counting is most of the work, and an edit leaves most texts as they were. */
  readonly counts: Readonly<Record<string, number>>;
}

export async function workingCatalog(
  folder: string,
  snapshot: Snapshot,
  projectPathOf: LinkTargets["projectPathOf"],
): Promise<Catalog> {
  const key = `${folder}\0${projectPathOf(".")}`;
  const listing = sha256(snapshot.paths.map((path) => `${path}\0${snapshot.isLink(path)}`).join("\0"));
  const last = readMemo<CachedCatalog>("working-catalogs", key)?.value;
  await snapshot.load(last?.files.map(([path]) => path) ?? []);
  const isUnchanged =
    last?.listing === listing && last.files.every(([path, hash]) => sha256(snapshot.read(path)) === hash);
  if (isUnchanged) return last.catalog;

  const contents = new Map<string, Buffer>();
  const read = (path: string): Buffer => getOrAdd(contents, path, () => snapshot.read(path));
  const counts: Record<string, number> = {};
  const catalog = await buildCatalog({ ...snapshot, read }, projectPathOf, (text) => {
    const hash = sha256(text);
    counts[hash] = last?.counts[hash] ?? countTokens(text);
    return counts[hash];
  });
  const files = [...contents].map(([path, bytes]) => [path, sha256(bytes)] as const);
  if (catalog.nodes.length > 0) {
    writeMemo("working-catalogs", key, { catalog, listing, files, counts } satisfies CachedCatalog);
  }
  return catalog;
}
