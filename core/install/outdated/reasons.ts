/** Whether `sync` would write another lock, answered without opening a remote source. */
import { compareText } from "../../base/paths.js";
import { getOwn, sameData } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";
import { stackOrder, withInherited } from "../../formats/lock/dependencies.js";
import { dependsOnOwnFiles, hasManifest, isFromLocal, type Layer, type Lock } from "../../formats/lock/lock.js";
import { localMappingsOf, type Manifest } from "../../formats/manifest/manifest.js";
import { withoutCredentials } from "../../sources/specifier.js";
import { indexStateOf, isNotCheckedOut } from "../disk/index-state.js";
import { findChangedLayers, inProjectFolders } from "../disk/local-layer.js";
import { lostManifestHint, type ProjectManifest } from "../disk/project.js";
import type { ProjectState } from "../disk/project-state.js";
import { matchFolders } from "../resolve/folders.js";
import { isApproved } from "../trust/approvals.js";
import type { OutdatedReason } from "./reason.js";

function targetsWith({ targets }: Lock, test: (layers: readonly Layer[]) => boolean): string[] {
  return [...targets].filter(([, { layers }]) => test(layers)).map(([folder]) => folder);
}

export function manifestReasons(path: string, manifest: Manifest, lock: Lock): OutdatedReason[] {
  const reasons: OutdatedReason[] = [];
  const differs = (what: string, targets: string[]): void => {
    reasons.push({ path, message: `${what} changed after the lock was written`, targets });
  };
  if (!sameData(manifest.settings, lock.settings)) {
    differs(
      manifest.settings.tools || lock.settings.tools
        ? "`link_as`, `mode`, `commit` or `tools`"
        : "`link_as`, `mode` or `commit`",
      [...lock.targets.keys()],
    );
  }
  if ([...lock.items].some(([id, item]) => (item.held === true) === isApproved(manifest.allowRun, id, item))) {
    differs("`allow_run`", []);
  }
  if (!sameData(manifest.setup, lock.setup?.request)) differs("`setup`", []);

  const names = stackOrder(lock.sources, Object.keys(manifest.sources));
  for (const name of new Set([...names, ...lock.sources.keys()])) {
    const [request, locked] = [getOwn(manifest.sources, name), lock.sources.get(name)];
    const isSettled = request
      ? !locked?.requiredBy && sameData({ ...request, url: withoutCredentials(request.url) }, locked?.request)
      : locked?.requiredBy && names.includes(name);
    if (isSettled) continue;
    const family = withInherited(lock.sources, name);
    const targets = targetsWith(lock, (layers) => layers.some(({ source }) => family.includes(source)));
    differs(`the source \`${name}\``, targets);
  }
  const reordered = targetsWith(lock, (layers) => {
    if (layers.length === 1) return false;
    const places = layers.flatMap((layer) =>
      isFromLocal(layer) || layer.via === "ancestor" || layer.via === "rule" ? [] : names.indexOf(layer.source),
    );
    return places.some((place, index) => place >= 0 && place < (places[index - 1] ?? 0));
  });
  if (reordered.length > 0) differs("the order of the sources", reordered);

  const local = localMappingsOf(manifest);
  if (!sameData(local, lock.local?.mappings)) {
    const hasChanged = (folder: string): boolean =>
      !sameData(getOwn(local, folder), getOwn(lock.local?.mappings, folder));
    differs("`local`", [...lock.targets.keys()].filter(hasChanged));
  }
  return reasons;
}

async function folderReasons({ project, disk, lock }: ProjectState): Promise<OutdatedReason[]> {
  const watched = [...lock.sources.values(), lock.local].flatMap((owner) => Object.entries(owner?.folders ?? {}));
  const context = { disk, checkout: project.checkout, isChosen: (folder: string) => lock.targets.has(folder) };
  const now = await matchFolders(context, new Set(watched.map(([pattern]) => pattern)));
  return watched.flatMap(([pattern, before]) => {
    const known = new Set(before);
    const added = (now.get(pattern) ?? []).filter((folder) => !known.has(folder)).sort(compareText);
    const [path] = added;
    if (path === undefined) return [];
    const message = `${quoteAll(added)} should get context, by the mapping \`${pattern}\``;
    return { path, message, targets: [...before, ...added] };
  });
}

async function layoutReasons(projectState: ProjectState): Promise<OutdatedReason[]> {
  const { disk, lock } = projectState;
  const dependent = [...(lock.imported || disk.places ? [] : lock.targets)].filter(
    ([target, locked]) =>
      dependsOnOwnFiles(target, locked) && locked.outputs?.every(({ path }) => disk.at(path).kind !== "absent"),
  );
  return dependent.length > 0 ? (await import("./layout.js")).findOutdatedLayout(projectState, dependent) : [];
}

export async function findOutdatedReasons(
  projectState: ProjectState,
  { name, manifest }: ProjectManifest,
): Promise<OutdatedReason[]> {
  const { project, disk, lock } = projectState;
  if (!hasManifest(lock)) return [];
  if (!manifest) return [{ path: name, message: `\`${name}\` is gone`, targets: [], hint: lostManifestHint(name) }];
  const index = await indexStateOf(project, disk);
  const layers = [...findChangedLayers(project.root, lock, (path) => isNotCheckedOut(index, disk, path))];
  const reasons = [
    ...manifestReasons(name, manifest, lock),
    ...layers.map(([path, targets]) => ({ path, message: `\`${path}\` changed after the lock was written`, targets })),
    ...(await folderReasons(projectState)),
    ...(await layoutReasons(projectState)),
  ];
  const folders = inProjectFolders(project.root, lock);
  const inProject = [...lock.sources].filter(([source]) => folders.get(source) !== undefined);
  if (reasons.length > 0 || inProject.length === 0) return reasons;
  return (await import("./in-project.js")).findOutdatedInProject(projectState, manifest, new Map(inProject));
}
