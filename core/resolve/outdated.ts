/** Whether `sync` would write another lock, answered without opening a remote source. */

import { compareText } from "../base/paths.js";
import { own, sameData } from "../base/records.js";
import { quoteAll } from "../base/words.js";
import { indexStateOf, isNotCheckedOut } from "../disk/index-state.js";
import { findChangedLayers, homeOf } from "../disk/local-layer.js";
import { lostManifestHint, type ProjectManifest } from "../disk/project.js";
import type { Survey } from "../disk/survey.js";
import { familyOf, stackOrder } from "../lock/lineage.js";
import { dependsOnOwnFiles, hasManifest, isFromLocal, type Layer, type Lock } from "../lock/lock.js";
import { localMappingsOf, type Manifest } from "../manifest/manifest.js";
import { withoutCredentials } from "../source/specifier.js";
import { matchFolders } from "./folders.js";

/** One thing that has moved on since the lock was written. */
export interface Cause {
  readonly path: string;
  readonly message: string;
  readonly targets: readonly string[];
  /** Only where `sync` is not the way out. */
  readonly hint?: string;
}

function targetsWith({ targets }: Lock, test: (layers: readonly Layer[], folder: string) => boolean): string[] {
  return [...targets].filter(([folder, { layers }]) => test(layers, folder)).map(([folder]) => folder);
}

export function manifestCauses(path: string, manifest: Manifest, lock: Lock): Cause[] {
  const causes: Cause[] = [];
  const differs = (what: string, targets: string[]): void => {
    causes.push({ path, message: `${what} changed after the lock was written`, targets });
  };
  if (!sameData(manifest.settings, lock.settings)) differs("`link_as`, `mode` or `commit`", [...lock.targets.keys()]);

  const names = stackOrder(lock.sources, Object.keys(manifest.sources));
  for (const name of new Set([...names, ...lock.sources.keys()])) {
    const [request, locked] = [own(manifest.sources, name), lock.sources.get(name)];
    const isSettled = request
      ? !locked?.requiredBy && sameData({ ...request, url: withoutCredentials(request.url) }, locked?.request)
      : locked?.requiredBy && names.includes(name);
    if (isSettled) continue;
    const family = familyOf(lock.sources, name);
    differs(
      `the source \`${name}\``,
      targetsWith(lock, (layers) => layers.some(({ source }) => family.includes(source))),
    );
  }
  const reordered = targetsWith(lock, (layers) => {
    if (layers.length === 1) return false;
    const places = layers.flatMap((layer) =>
      isFromLocal(layer) || layer.via === "ancestor" ? [] : names.indexOf(layer.source),
    );
    return places.some((place, index) => place >= 0 && place < (places[index - 1] ?? 0));
  });
  if (reordered.length > 0) differs("the order of the sources", reordered);

  const local = localMappingsOf(manifest);
  if (!sameData(local, lock.local?.mappings)) {
    differs(
      "`local`",
      targetsWith(lock, (_, folder) => !sameData(own(local, folder), own(lock.local?.mappings, folder))),
    );
  }
  return causes;
}

async function folderCauses({ project, disk, lock }: Survey): Promise<Cause[]> {
  const watched = [...lock.sources.values(), lock.local].flatMap((owner) => Object.entries(owner?.folders ?? {}));
  const ground = { disk, checkout: project.checkout, isChosen: (folder: string) => lock.targets.has(folder) };
  const now = await matchFolders(ground, new Set(watched.map(([pattern]) => pattern)));
  return watched.flatMap(([pattern, before]) => {
    const known = new Set(before);
    const added = (now.get(pattern) ?? []).filter((folder) => !known.has(folder)).sort(compareText);
    const [path] = added;
    if (path === undefined) return [];
    return {
      path,
      message: `${quoteAll(added)} should get context, by the mapping \`${pattern}\``,
      targets: [...before, ...added],
    };
  });
}

async function layoutCauses(surveyed: Survey): Promise<Cause[]> {
  const { disk, lock } = surveyed;
  const dependent = [...(lock.imported ? [] : lock.targets)].filter(
    ([target, locked]) =>
      dependsOnOwnFiles(target, locked) && locked.outputs?.every(({ path }) => disk.at(path).kind !== "absent"),
  );
  return dependent.length > 0 ? (await import("./outdated-layout.js")).findLayoutCauses(surveyed, dependent) : [];
}

export async function findCauses(surveyed: Survey, { name, manifest }: ProjectManifest): Promise<Cause[]> {
  const { project, disk, lock } = surveyed;
  if (!hasManifest(lock)) return [];
  if (!manifest) return [{ path: name, message: `\`${name}\` is gone`, targets: [], hint: lostManifestHint(name) }];
  const index = await indexStateOf(project, disk);
  const layers = [...findChangedLayers(project.root, lock, (path) => isNotCheckedOut(index, disk, path))];
  const causes = [
    ...manifestCauses(name, manifest, lock),
    ...layers.map(([path, targets]) => ({ path, message: `\`${path}\` changed after the lock was written`, targets })),
    ...(await folderCauses(surveyed)),
    ...(await layoutCauses(surveyed)),
  ];
  const homes = [...lock.sources].filter(([, source]) => homeOf(project.root, source.request, source) !== undefined);
  if (causes.length > 0 || homes.length === 0) return causes;
  return (await import("./outdated-home.js")).findHomeCauses(surveyed, manifest, new Map(homes));
}
