/** The cached git index of a checkout. The file holds the index, the id of its commit, and the hash of both. */
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ifPossible } from "../../base/files.js";
import { sha256 } from "../../base/hash.js";
import { storePath, writeEntry } from "./store.js";

const pathFor = (top: string): string => join(storePath(), "memo", "indexes", sha256(top));

const checksumOf = (bytes: Buffer, idBytes: number): Buffer =>
  hash(idBytes === 20 ? "sha1" : "sha256", bytes, "buffer");

export function hasValidChecksum(content: Buffer, idBytes: number): boolean {
  return checksumOf(content.subarray(0, -idBytes), idBytes).equals(content.subarray(-idBytes));
}

export function readCachedIndex(top: string, idBytes: number): { commit: string; index: Buffer } | undefined {
  const content = ifPossible(() => readFileSync(pathFor(top)));
  if (!content || !hasValidChecksum(content, idBytes)) return undefined;
  const index = content.subarray(0, -2 * idBytes);
  return { commit: content.subarray(index.length, -idBytes).toString("hex"), index };
}

export function cacheIndex(top: string, commit: string, index: Buffer): void {
  const content = Buffer.concat([index, Buffer.from(commit, "hex")]);
  writeEntry(pathFor(top), Buffer.concat([content, checksumOf(content, commit.length / 2)]));
}
