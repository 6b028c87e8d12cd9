import fs from "node:fs";
import path from "node:path";
import { sha256, withLf } from "../../base/hash.js";
import { checkSize, LIMITS } from "../../base/limits.js";
import { joinPath, nameOf, pathBetween, pathFault } from "../../base/paths.js";
import { append } from "../../base/records.js";
import {
  hasManifest,
  type Lock,
  type LockedSource,
  RENDERED_NAME,
  type SourceRequest,
} from "../../formats/lock/lock.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import { projectPathFault } from "../../formats/manifest/names.js";
import { isTop } from "../../sources/git/checkout.js";
import { parseLocation } from "../../sources/specifier.js";
import { mayHoldBlock, ownTextOf } from "./instruction-block.js";
import { layerRootOf, sourceRootOf } from "./private-records.js";

export type LocalLayer = { readonly real: string; readonly bytes: Buffer } | { readonly fault: string };

/** Where a path of the project really leads, from the root; `undefined` if nowhere. It may start with `..`. */
export function realPathOf(root: string, file: string): string | undefined {
  const absolute = path.join(root, file);
  return fs.existsSync(absolute) ? pathBetween(root, fs.realpathSync.native(absolute)) : undefined;
}

function layerOf(real: string, content: Buffer): LocalLayer {
  const bytes = withLf(content);
  return { real, bytes: mayHoldBlock(bytes) ? Buffer.from(ownTextOf(real, bytes.toString())) : bytes };
}

/** A file of the project's own, with LF line ends and without our block. A symlink within the project may lead to it. */
export function readLocalLayer(root: string, file: string): LocalLayer {
  const real = realPathOf(root, file);
  if (real === undefined) return { fault: "does not exist" };
  const fault = projectPathFault(real);
  if (fault) return { fault: `leads to a path that ${fault}` };
  if (nameOf(real) === RENDERED_NAME) return { fault: "leads to installed text" };
  const stats = fs.statSync(path.join(root, real));
  if (!stats.isFile()) return { fault: "is not a file" };
  checkSize(file, stats.size, LIMITS.contextFileBytes);
  return layerOf(real, fs.readFileSync(path.join(root, real)));
}

/** The same, with git's copy of a file that a sparse checkout leaves out. */
export async function loadLocalLayer(root: string, file: string): Promise<LocalLayer> {
  if (realPathOf(root, file) !== undefined) return readLocalLayer(root, file);
  const bytes = await (await import("../../sources/sparse.js")).readSparseFile(root, file);
  return bytes ? layerOf(file, bytes) : readLocalLayer(root, file);
}

type Pin = Pick<LockedSource, "commit">;

/** The source's folder, if it is a working tree inside the project. */
export function folderInside(root: string, request: SourceRequest, pin: Pin): string | undefined {
  const location = parseLocation(request.url);
  if (pin.commit || location.kind !== "folder") return undefined;
  const folder = joinPath(pathBetween(root, path.resolve(root, location.path)), request.path ?? ".");
  return pathFault(folder) ? undefined : folder;
}

/** The same, unless it is a checkout of its own, which is not there in every clone of the project. */
export function inProjectFolderOf(root: string, request: SourceRequest, pin: Pin): string | undefined {
  const folder = folderInside(root, request, pin);
  return folder && folder !== "." && isTop(path.join(root, folder)) ? undefined : folder;
}

/** By source, its folder if it lies in the project. */
export function inProjectFolders(root: string, { sources }: Lock): Map<string, string | undefined> {
  const folders = [...sources].map(
    ([name, source]) => [name, inProjectFolderOf(root, source.request, source)] as const,
  );
  return new Map([...folders, [LOCAL, "."]]);
}

export interface ProjectLayer {
  readonly target: string;
  readonly source: string;
  /** From the project's root. */
  readonly path: string;
  readonly sha256: string;
}

/** The layers that are files of the project: its own, and those of the sources inside it. */
export function projectLayers(root: string, lock: Lock): ProjectLayer[] {
  // An agent-contexts lock pins a folder's files as they were copied, and promises nothing about the folder.
  if (!hasManifest(lock)) return [];
  const homes = inProjectFolders(root, lock);
  const found: ProjectLayer[] = [];
  for (const [target, { layers }] of lock.targets) {
    for (const layer of layers) {
      const home = homes.get(layer.source);
      if (home !== undefined) {
        found.push({ target, source: layer.source, path: joinPath(home, layer.path), sha256: layer.sha256 });
      }
    }
  }
  return found;
}

/**
 * The project's files that have changed since they were locked as layers, with the targets that carry each. A file
 * that `isSkipped` is not checked out, and so has not changed.
 */
export function findChangedLayers(
  root: string,
  lock: Lock,
  isSkipped?: (path: string) => boolean,
): Map<string, string[]> {
  const changed = new Map<string, string[]>();
  const project = { root, scope: lock.settings.scope };
  for (const layer of projectLayers(root, lock)) {
    if (isSkipped?.(layer.path)) continue;
    const home = layer.source === LOCAL ? layerRootOf(project, layer.path) : sourceRootOf(project);
    const now = readLocalLayer(lock.settings.commit === "none" ? home : root, layer.path);
    if ("fault" in now || sha256(now.bytes) !== layer.sha256) append(changed, layer.path, layer.target);
  }
  return changed;
}
