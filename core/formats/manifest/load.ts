import { sha256 } from "../../base/hash.js";
import { memoizeInStore, readMemo } from "../../sources/store/store.js";
import type { Manifest } from "./manifest.js";
import type { ManifestRole } from "./shape.js";

/** A URL with a user or a query. */
const MAY_HOLD_CREDENTIALS = /:\/\/(?:[^\s/]*@|[^\s?]{0,8192}\?)/;

/** Parses a manifest, or recalls it from the store, which keeps the YAML parser off most runs. */
export function loadManifest(file: string, text: string, role: ManifestRole, id = sha256(text)): Promise<Manifest> {
  const parse = async (): Promise<Manifest> => (await import("./parse.js")).parseManifest(file, text, role);
  return MAY_HOLD_CREDENTIALS.test(text) ? parse() : memoizeInStore("manifests", `${role} ${id}`, parse);
}

/** The manifest that was loaded under this name for its text, such as git's, without reading that text again. */
export function cachedManifest(id: string, role: ManifestRole): Manifest | undefined {
  return readMemo<Manifest>("manifests", `${role} ${id}`)?.value;
}
