/** All that one source gives a project. It depends on nothing but the source's files and the lock's recipes. */

import { memoizeOn } from "../base/memoize.js";
import { joinPath, parentOf, relativePath } from "../base/paths.js";
import { decodeText } from "../base/text.js";
import { CACHE, cachedPath, escapePath, linkedPath } from "../disk/layout.js";
import type { Rendering } from "../lock/lock.js";
import { refuseLfsPointers } from "../source/lfs.js";
import type { Snapshot } from "../source/snapshot.js";
import { keep, recall } from "../source/store.js";
import { IGNORE_FILE } from "../tree/read.js";
import { copiesOf, filesNamedBy, gather } from "./copies.js";
import type { LayerRef, Material, Recipe } from "./material.js";
import { nodeBody, nodeIndex, ownersLine } from "./node.js";
import { forRendering, type Locate, reaim, type ScannedText, scanText } from "./references.js";

export interface RenderedSource {
  /** A layer's bytes as they must read in a target. */
  layer(target: string, path: string): Buffer;
  /** By source path. */
  readonly linked: ReadonlyMap<string, Buffer>;
  readonly cached: ReadonlyMap<string, Buffer>;
  /** Where layers and linked copies find a file. */
  readonly locate: Locate;
}

const keyOf = (target: string, path: string): string => `${target}\0${path}`;

export function layerText(
  { name, snapshot, tree, home }: Material,
  target: string,
  { path, via }: LayerRef,
  rendering: Rendering,
): string {
  const node = tree?.nodes.get(path);
  if (!tree || !node) return decodeText(`${name}:${path}`, snapshot.read(path));
  const folder = home ? joinPath(home, parentOf(path)) : joinPath(`${CACHE}/${name}`, parentOf(escapePath(path)));
  const index = via === "ancestor" ? undefined : nodeIndex(tree, node, relativePath(target, folder), rendering);
  const parts = [nodeBody(node, tree.texts.get(path)?.body ?? ""), ownersLine(node, rendering), index];
  return `${parts.filter((part) => part !== undefined).join("\n\n")}\n`;
}

async function copyFiles(
  material: Material,
  layers: Iterable<ScannedText>,
  rendering: Rendering,
): Promise<Omit<RenderedSource, "layer">> {
  const { name, snapshot, tree, home } = material;
  // With its ignore file, the cache reads as the same tree.
  const nodes = tree ? [...tree.nodes.keys(), ...(snapshot.has(IGNORE_FILE) ? [IGNORE_FILE] : [])] : [];
  if (home) {
    const cached = new Map(nodes.map((path) => [path, snapshot.read(path)]));
    return { linked: new Map(), cached, locate: (file) => joinPath(home, file) };
  }
  // An agent loads an import's imports unasked, so those are committed too.
  const direct = await gather(snapshot, filesNamedBy(layers), "import", rendering);
  const next = filesNamedBy([...direct.values()].map(({ scanned }) => scanned)).filter((file) => !direct.has(file));
  const beyond = await gather(snapshot, [...nodes, ...next], undefined, rendering);
  const inCache: Locate = (file) => (beyond.has(file) ? cachedPath(name, file) : undefined);
  const locate: Locate = (file) => (direct.has(file) ? linkedPath(name, file) : inCache(file));
  return {
    linked: copiesOf(direct, (path) => linkedPath(name, path), locate),
    cached: copiesOf(beyond, (path) => cachedPath(name, path), inCache),
    locate,
  };
}

/** The plain files of a source that no target changes, as far as they have been scanned. Most are such. */
const verbatimIn = memoizeOn(
  ({ version }: Snapshot) => new Set(version ? recall<string[]>("verbatim", version)?.value : []),
);

function scanLayers(
  material: Material,
  uses: readonly { target: string; layer: LayerRef }[],
  rendering: Rendering,
): Map<string, ScannedText> {
  const { snapshot, tree } = material;
  const verbatim = verbatimIn(snapshot);
  const known = verbatim.size;
  const texts = new Map<string, ScannedText>();
  for (const { target, layer } of uses) {
    if (verbatim.has(layer.path)) continue;
    const scanned = scanText(snapshot, layer.path, layerText(material, target, layer, rendering));
    const mayChange = tree?.nodes.has(layer.path) || scanned.aims.some(({ file, kind }) => file || kind === "import");
    if (mayChange) texts.set(keyOf(target, layer.path), forRendering(scanned, rendering));
    else verbatim.add(layer.path);
  }
  if (snapshot.version && verbatim.size > known) keep("verbatim", snapshot.version, [...verbatim]);
  return texts;
}

export async function renderSource(
  material: Material,
  recipes: ReadonlyMap<string, Recipe>,
  rendering: Rendering = 3,
): Promise<RenderedSource> {
  const { name, snapshot, tree } = material;
  const uses = [...recipes].flatMap(([target, { layers }]) =>
    layers.filter(({ source }) => source === name).map((layer) => ({ target, layer })),
  );
  await snapshot.load(uses.map(({ layer }) => layer.path));
  const texts = scanLayers(material, uses, rendering);
  const { linked, cached, locate } = await copyFiles(material, texts.values(), rendering);
  const layers = [...new Set(uses.map(({ layer }) => layer.path))].map((path) => [path, snapshot.read(path)] as const);
  if (rendering > 2) refuseLfsPointers(name, [...layers, ...linked, ...cached]);

  function renderLayer(target: string, path: string): Buffer {
    const scanned = texts.get(keyOf(target, path));
    if (!scanned) return snapshot.read(path);
    const text = reaim(scanned, target, locate);
    return text === scanned.text && !tree?.nodes.has(path) ? snapshot.read(path) : Buffer.from(text);
  }
  return { layer: renderLayer, linked, cached, locate };
}
