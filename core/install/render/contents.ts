import { sha256 } from "../../base/hash.js";
import { cachedPath } from "../disk/layout.js";
import type { Output } from "../disk/output.js";
import type { RenderedSource } from "./source.js";

/** Rendered bytes by their hash. */
export type Contents = Map<string, Buffer>;

export function addContent(contents: Contents, bytes: Buffer): string {
  const hash = sha256(bytes);
  contents.set(hash, bytes);
  return hash;
}

/** Adds a source's copies to `contents`, and lists them as the lock and the cache do. */
export function addCopies(
  contents: Contents,
  name: string,
  { linked, cached }: RenderedSource,
): { files: [string, string][]; cache: Output[] } {
  return {
    files: [...linked].map(([path, bytes]) => [path, addContent(contents, bytes)]),
    cache: [...cached].map(([path, bytes]) => ({
      path: cachedPath(name, path),
      kind: "file",
      role: "cached",
      sha256: addContent(contents, bytes),
    })),
  };
}
