/** Opens the sources of a manifest draft, and resolves the draft with them. */

import type { SourceRequest } from "../../../schema/generated/lock.js";
import { getOrAdd } from "../../base/records.js";
import { type ManifestDraft, mappingContextOf } from "./manifest-draft.js";
import { lockedPin } from "./pins.js";
import { type Resolution, resolve } from "./resolve.js";
import type { ResolvedSource } from "./source-loader.js";
import type { Sources } from "./target-specs.js";

/** A source of the manifest, pinned as if no other source asked for it. */
async function openSource(draft: ManifestDraft, name: string): Promise<ResolvedSource> {
  const { manifest, loader, locks, unlocked, fetchUrls } = draft;
  const request = manifest.sources[name] as SourceRequest;
  const pin = unlocked.has(name) ? undefined : await lockedPin(locks, name, request);
  return loader.open(name, { ...request, url: fetchUrls.get(name) ?? request.url }, pin);
}

const requiresOthers = ({ offer }: ResolvedSource): boolean => Object.keys(offer.sources ?? {}).length > 0;

async function openAll(draft: ManifestDraft): Promise<Sources> {
  const opening = Object.keys(draft.manifest.sources).map(
    async (name) => [name, await openSource(draft, name)] as const,
  );
  const listed = new Map(await Promise.all(opening));
  return [...listed.values()].some(requiresOthers) ? (await import("./solve.js")).solve(draft, listed) : listed;
}

const opened = new WeakMap<ManifestDraft, Promise<Sources>>();

/** Opens the manifest's sources and those that they require, side by side. The result is in stacking order. */
export function openSources(draft: ManifestDraft): Promise<Sources> {
  return getOrAdd(opened, draft, openAll);
}

/** At least this source and those that it requires. One that requires none needs no other to be reachable. */
export async function openWithRequired(draft: ManifestDraft, name: string): Promise<Sources> {
  const source = await openSource(draft, name);
  return requiresOthers(source) ? openSources(draft) : new Map([[name, source]]);
}

export async function resolveDraft(draft: ManifestDraft, newLayers?: ReadonlyMap<string, Buffer>): Promise<Resolution> {
  const { saved, manifest } = draft;
  return resolve({
    manifestFile: saved.name,
    manifest,
    sources: await openSources(draft),
    mappingContext: mappingContextOf(draft),
    newLayers,
    history: draft.history,
    rendering: draft.rendering,
  });
}
