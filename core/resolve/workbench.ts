/** The manifest as a command edits it, with its sources. Nothing here touches the project. */

import { ContextsError } from "../base/error.js";
import { getOrAdd, own } from "../base/records.js";
import { type IndexState, indexStateOf } from "../disk/index-state.js";
import { type Disk, inspect } from "../disk/inspect.js";
import { noLockError } from "../disk/lock-text.js";
import { type Locks, readLocks } from "../disk/locks.js";
import { lostManifestHint, type ManifestText, type Project, readManifestText } from "../disk/project.js";
import type { Rendering, SourceRequest } from "../lock/lock.js";
import type { ManifestEdit } from "../manifest/edit.js";
import { loadManifest } from "../manifest/load.js";
import { EMPTY_MANIFEST, type Manifest } from "../manifest/manifest.js";
import type { Placing } from "./claims.js";
import { conversionEdits, withBackups } from "./convert.js";
import { lockedPin } from "./pins.js";
import type { Sources } from "./recipes.js";
import { type Resolution, resolve } from "./resolve.js";
import type { OpenSource, Shelf } from "./shelf.js";

export interface Workbench {
  readonly project: Project;
  readonly disk: Disk;
  readonly index: IndexState;
  readonly shelf: Shelf;
  readonly locks: Locks;
  /** The manifest on disk. */
  readonly saved: ManifestText;
  /** The manifest with the edits so far. */
  readonly text: string;
  readonly manifest: Manifest;
  /** The sources whose pins may move. */
  readonly released: ReadonlySet<string>;
  /** URLs with credentials, by source, for this run alone. */
  readonly fetchUrls: ReadonlyMap<string, string>;
  /** Whether absent folders are to be made. */
  readonly create: boolean;
  /** Set to derive a lock of an older format again. */
  readonly rendering?: Rendering;
}

export async function withEdits(bench: Workbench, edits: readonly ManifestEdit[]): Promise<Workbench> {
  if (edits.length === 0) return bench;
  const text = (await import("../manifest/edit.js")).editManifest(bench.text, edits);
  return { ...bench, text, manifest: await loadManifest(bench.saved.name, text, "project") };
}

export async function openWorkbench(project: Project, shelf: Shelf): Promise<Workbench> {
  const saved = readManifestText(project);
  const text = saved.text ?? EMPTY_MANIFEST;
  const manifest = await loadManifest(saved.name, text, "project");
  const disk = inspect(project.root);
  const found = await readLocks(project);
  const locks = { ...found, sides: found.sides.map((lock) => withBackups(disk, lock)) };
  const bench = {
    project,
    disk,
    index: await indexStateOf(project, disk),
    shelf,
    locks,
    saved,
    text,
    manifest,
    released: new Set<string>(),
    fetchUrls: new Map(),
    create: false,
  };
  return withEdits(bench, conversionEdits(locks, manifest));
}

/** For commands that apply the manifest. Without one they would take everything for removed. */
export function requireManifest(bench: Workbench): Workbench {
  const { saved, text, locks, project } = bench;
  if (saved.text !== undefined || text !== EMPTY_MANIFEST) return bench;
  if (locks.text === undefined) throw noLockError(project);
  throw new ContextsError("invalid-manifest", `there is a lock, but no \`${saved.name}\``, {
    hint: lostManifestHint(saved.name),
  });
}

/** The sources that the lock has only because other sources ask for them. */
export function inheritedSources({ locks, manifest }: Workbench): Map<string, SourceRequest> {
  const locked = locks.sides.flatMap(({ sources }) => [...sources]);
  const inherited = locked.filter(([name, { requiredBy }]) => requiredBy && !own(manifest.sources, name));
  return new Map(inherited.map(([name, { request }]) => [name, request]));
}

/** A source of the manifest, pinned as if no other source asked for it. */
async function openSource(bench: Workbench, name: string): Promise<OpenSource> {
  const { manifest, shelf, locks, released, fetchUrls } = bench;
  const request = manifest.sources[name] as SourceRequest;
  const pin = released.has(name) ? undefined : await lockedPin(locks, name, request);
  return shelf.open(name, { ...request, url: fetchUrls.get(name) ?? request.url }, pin);
}

const requiresOthers = ({ offer }: OpenSource): boolean => Object.keys(offer.sources ?? {}).length > 0;

async function openAll(bench: Workbench): Promise<Sources> {
  const opening = Object.keys(bench.manifest.sources).map(
    async (name) => [name, await openSource(bench, name)] as const,
  );
  const listed = new Map(await Promise.all(opening));
  return [...listed.values()].some(requiresOthers) ? (await import("./solve.js")).solve(bench, listed) : listed;
}

const opened = new WeakMap<Workbench, Promise<Sources>>();

/** Opens the manifest's sources and those that they require, side by side. The result is in stacking order. */
export function openSources(bench: Workbench): Promise<Sources> {
  return getOrAdd(opened, bench, openAll);
}

/** At least this source and those that it requires. One that requires none needs no other to be reachable. */
export async function openFamily(bench: Workbench, name: string): Promise<Sources> {
  const source = await openSource(bench, name);
  return requiresOthers(source) ? openSources(bench) : new Map([[name, source]]);
}

export function placingOf({ project, disk, index, locks, create }: Workbench): Placing {
  return {
    disk,
    checkout: project.checkout,
    create,
    sparse: index.sparse,
    isChosen: (folder) => locks.sides.some(({ targets }) => targets.has(folder)),
  };
}

export async function resolveWorkbench(bench: Workbench, newLayers?: ReadonlyMap<string, Buffer>): Promise<Resolution> {
  const { saved, manifest } = bench;
  return resolve({
    manifestFile: saved.name,
    manifest,
    sources: await openSources(bench),
    placing: placingOf(bench),
    newLayers,
    rendering: bench.rendering,
  });
}
