/** A source's tree. Its manifest has a say, because the markdown files of its items are no nodes. */
import { ContextsError } from "../../base/error.js";
import { LIMITS } from "../../base/limits.js";
import { decodeText } from "../../base/text.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { type OnUnreadable, type ParsedTree, readTree } from "../tree/read.js";
import { cachedManifest, loadManifest } from "./load.js";
import { MANIFEST_NAMES, type Offer } from "./manifest.js";

/** A manifest that cannot be read names no items. Whoever needs the rest of it reports that. */
async function readItemPatterns(snapshot: Snapshot): Promise<Offer["items"]> {
  const file = MANIFEST_NAMES.find((name) => snapshot.has(name));
  if (file === undefined) return undefined;
  const id = snapshot.idOf?.(file);
  const known = id === undefined ? undefined : cachedManifest(id, "source");
  if (known) return known.items;
  await snapshot.load([file]);
  try {
    return (await loadManifest(file, decodeText(file, snapshot.read(file, LIMITS.manifestBytes)), "source", id)).items;
  } catch (error) {
    if (error instanceof ContextsError) return undefined;
    throw error;
  }
}

/** `offer` is what the source's manifest offers, for a caller that has read it in its own way. */
export function readSourceTree(
  snapshot: Snapshot,
  onUnreadable?: OnUnreadable,
  offer?: Offer,
): Promise<ParsedTree | undefined> {
  return readTree(snapshot, onUnreadable, async () => {
    const items = offer ? offer.items : await readItemPatterns(snapshot);
    if (typeof items !== "object") return new Set();
    return (await import("../items/declared-files.js")).declaredFiles(snapshot, Object.values(items));
  });
}
