/** Renders any one file of a lock, from the pinned sources or from revised ones. */
import { ContextsError } from "../base/error.js";
import { checkSize, LIMITS } from "../base/limits.js";
import { memoize } from "../base/memoize.js";
import { compareText } from "../base/paths.js";
import { ownTextOf } from "../disk/instruction-block.js";
import { unescapePath } from "../disk/layout.js";
import { readLocalLayer, realPathOf } from "../disk/local-layer.js";
import type { Output } from "../disk/output.js";
import type { Survey } from "../disk/survey.js";
import { type Lock, type LockedSource, renderingOf, type Target } from "../lock/lock.js";
import { LOCAL } from "../manifest/manifest.js";
import type { Material } from "../render/material.js";
import { copyPart, layerPart, type Part } from "../render/parts.js";
import { type RenderedSource, renderSource } from "../render/source.js";
import { renderTarget } from "../render/target.js";
import type { Shelf } from "../resolve/shelf.js";
import type { Snapshot } from "../source/snapshot.js";
import { readTree } from "../tree/read.js";
import { unplaceable } from "./lines.js";

/** New texts for files of one source, by path. None is a symlink. */
export type Revision = ReadonlyMap<string, string>;

export interface Printed {
  readonly bytes: Buffer;
  readonly parts: readonly Part[];
}

export interface Press {
  /** A source by its name, or the project's own layers as `local`. */
  material(name: string): Promise<Material>;
  print(file: Output): Promise<Printed>;
  /** A press for the sources as they would be with these revisions. */
  revised(revisions: ReadonlyMap<string, Revision>): Press;
}

/** The file that holds a path's text. */
export function realFileOf(snapshot: Snapshot, path: string): string {
  return snapshot.leadsTo?.(path) ?? path;
}

export function overlay(base: Snapshot, revision: Revision): Snapshot {
  return {
    ...base,
    version: undefined,
    idOf: undefined,
    paths: [...new Set([...base.paths, ...revision.keys()])].sort(compareText),
    has: (path) => revision.has(path) || base.has(path),
    read(path, limit = LIMITS.contextFileBytes) {
      const text = revision.get(realFileOf(base, path));
      if (text === undefined) return base.read(path, limit);
      checkSize(path, Buffer.byteLength(text), limit);
      return Buffer.from(text);
    },
  };
}

/** The source and path of a copy under `.contexts/files/` or `.contexts/cache/`. */
export function originalOf(copy: string): { source: string; path: string } {
  const [, , source = "", ...segments] = copy.split("/");
  return { source, path: unescapePath(segments.join("/")) };
}

function localMaterial(root: string): Material {
  const snapshot: Snapshot = {
    paths: [],
    has: () => false,
    isLink: () => false,
    leadsTo: (path) => realPathOf(root, path),
    load: async () => {},
    read(path) {
      const layer = readLocalLayer(root, path);
      if ("bytes" in layer) return layer.bytes;
      throw new ContextsError("lock-mismatch", `the layer \`${path}\` ${layer.fault}`, { hint: "put it back" });
    },
  };
  return { name: LOCAL, snapshot, tree: undefined, home: "." };
}

export async function withRevision(material: Material, revision: Revision | undefined): Promise<Material> {
  if (!revision) return material;
  if (material.name === LOCAL) {
    const layers = new Map([...revision].map(([path, text]) => [path, ownTextOf(path, text)]));
    return { ...material, snapshot: overlay(material.snapshot, layers) };
  }
  const snapshot = overlay(material.snapshot, revision);
  return { ...material, snapshot, tree: await readTree(snapshot) };
}

/** `open` gives a source as it is to be rendered. */
export function createPress(
  lock: Pick<Lock, "targets" | "imported">,
  open: (name: string) => Promise<Material>,
): Press {
  const material = memoize(open);
  const rendering = memoize(async (name) =>
    name === LOCAL ? undefined : renderSource(await material(name), lock.targets, renderingOf(lock)),
  );

  async function printTarget(target: string): Promise<Printed> {
    const recipe = lock.targets.get(target) as Target;
    const printed = await Promise.all(
      recipe.layers.map(async (layer) => {
        const [from, rendered] = await Promise.all([material(layer.source), rendering(layer.source)]);
        const bytes = rendered?.layer(target, layer.path) ?? from.snapshot.read(layer.path);
        return { layer, bytes, part: layerPart(from, rendered, target, recipe, layer, renderingOf(lock)) };
      }),
    );
    const bytes = renderTarget(
      recipe,
      (layer) => printed.find((one) => one.layer === layer)?.bytes as Buffer,
      renderingOf(lock),
    );
    return { bytes, parts: printed.map(({ part }) => part) };
  }

  async function printCopy(file: Output): Promise<Printed> {
    const { source, path } = originalOf(file.path);
    const role = file.role === "cached" ? "cached" : "linked";
    const rendered = (await rendering(source)) as RenderedSource;
    const bytes = rendered[role].get(path);
    if (!bytes) throw unplaceable(`\`${source}\` no longer gives this file`, "move the text to where it now belongs");
    return { bytes, parts: [copyPart(await material(source), rendered, role, path, renderingOf(lock))] };
  }

  return {
    material,
    print: (file) => (file.target === undefined ? printCopy(file) : printTarget(file.target)),
    revised: (revisions) => createPress(lock, async (name) => withRevision(await material(name), revisions.get(name))),
  };
}

export function pinnedPress({ project, lock }: Survey, shelf: Shelf): Press {
  return createPress(lock, async (name) => {
    if (name === LOCAL) return localMaterial(project.root);
    const source = lock.sources.get(name) as LockedSource;
    return shelf.material(name, source.request, source);
  });
}
