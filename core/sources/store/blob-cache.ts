/** Most sources are a few small files, and starting git to read them would cost more than all else that is done with them. */
import { createHash } from "node:crypto";
import type { Blobs, TreeFile } from "../git/backend.js";
import { readMemo, writeMemo } from "./store.js";

const MAX_BYTES = 128 * 1024;

const keyOf = (entry: string, files: readonly TreeFile[]): string => [entry, ...files.map(({ id }) => id)].join(" ");

function isSmall(files: readonly TreeFile[]): boolean {
  return files.reduce((sum, { size = Number.POSITIVE_INFINITY }) => sum + size, 0) <= MAX_BYTES;
}

function hasId(blob: Buffer, id: string): boolean {
  const hash = createHash(id.length === 40 ? "sha1" : "sha256");
  return hash.update(`blob ${blob.length}\0`).update(blob).digest("hex") === id;
}

/** These very blobs, if they were read together from this entry of the store before. */
export function readCachedBlobs(entry: string, files: readonly TreeFile[]): Blobs | undefined {
  const known = isSmall(files) && readMemo<string[]>("blobs", keyOf(entry, files))?.value;
  if (!known) return undefined;
  const blobs = files.map(({ id }, index) => [id, Buffer.from(known[index] ?? "", "base64")] as const);
  return blobs.every(([id, blob]) => hasId(blob, id)) ? new Map(blobs) : undefined;
}

export function cacheBlobs(entry: string, files: readonly TreeFile[], blobs: Blobs): void {
  if (!isSmall(files)) return;
  const encoded = files.map(({ id }) => (blobs.get(id) as Buffer).toString("base64"));
  writeMemo("blobs", keyOf(entry, files), encoded);
}
