/** A source inside the project has no commit to pin it, so it is read again and held against the lock. */
import { sameData } from "../base/records.js";
import { digestOf } from "../disk/cache.js";
import type { Survey } from "../disk/survey.js";
import { type LockedSource, renderingOf } from "../lock/lock.js";
import type { Manifest } from "../manifest/manifest.js";
import { addCopies } from "../render/contents.js";
import type { LayerRef } from "../render/material.js";
import { renderSource } from "../render/source.js";
import { withoutCredentials } from "../source/specifier.js";
import { admissionOf } from "./admission.js";
import { claimsOf } from "./claims.js";
import type { Cause } from "./outdated.js";
import { sourcesUsedBy } from "./recipes.js";
import { createShelf } from "./shelf.js";

/** The files that a source itself puts in a target, and not those that come as ancestors or through `local`. */
function mappedPaths(name: string, layers: readonly LayerRef[] = []): string[] {
  const mapped = layers.filter(({ source, via = "root" }) => source === name && via === "root");
  return [...new Set(mapped.map(({ path }) => path))].sort();
}

export async function findHomeCauses(
  { project, disk, lock }: Survey,
  manifest: Manifest,
  homes: ReadonlyMap<string, LockedSource>,
): Promise<Cause[]> {
  const shelf = createShelf(project, {});
  const placing = {
    disk,
    checkout: project.checkout,
    create: false,
    isChosen: (folder: string) => lock.targets.has(folder),
  };
  const causes: Cause[] = [];
  for (const [name, locked] of homes) {
    const admits = locked.requiredBy && admissionOf(lock.sources, name);
    const source = { ...(await shelf.open(name, locked.request, {})), admits };
    const asked = Object.values(source.offer.sources ?? {}).map((need) => ({
      ...need,
      url: withoutCredentials(need.url),
    }));
    const asksTheSame = sameData(asked, Object.values(locked.requires ?? {}));
    const claims = await claimsOf(source, placing, sourcesUsedBy(manifest.local).has(name), []);
    const targets = [...new Set([...lock.targets.keys(), ...claims.layers.keys()])].filter(
      (folder) =>
        disk.folder(folder) === "present" &&
        !sameData(mappedPaths(name, claims.layers.get(folder)), mappedPaths(name, lock.targets.get(folder)?.layers)),
    );
    const { cache } = addCopies(new Map(), name, await renderSource(source, new Map(), renderingOf(lock)));
    if (asksTheSame && targets.length === 0 && digestOf(name, cache) === locked.digest) continue;
    causes.push({
      path: source.home ?? ".",
      message: `the source \`${name}\` changed after the lock was written`,
      targets,
    });
  }
  return causes;
}
