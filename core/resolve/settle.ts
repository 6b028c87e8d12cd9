/** Resolves the manifest, fits its targets into the project's folders, and resolves again if that changed a layer. */

import { isWithin } from "../base/paths.js";
import { append, own, sortedRecord } from "../base/records.js";
import { HOME } from "../disk/layout.js";
import { type Lock, targetOutputs } from "../lock/lock.js";
import type { ManifestEdit } from "../manifest/edit.js";
import { localEdit } from "../manifest/edits.js";
import { LOCAL } from "../manifest/manifest.js";
import { adoptedLayers } from "./adopt.js";
import { stillFits } from "./fit.js";
import { emptyPlacement, type Placement, type Placing, withPlacement } from "./placement.js";
import type { Resolution, Resolving } from "./resolve.js";
import { resolveWorkbench, type Workbench, withEdits } from "./workbench.js";

export interface Settled {
  readonly bench: Workbench;
  readonly resolution: Resolution;
  readonly placement: Placement;
}

export type Settling = Omit<Placing, "bench" | "resolution">;

const isLocal = ({ source }: { source: string }): boolean => source === LOCAL;

/** A folder that no source feeds any more gets its own files back, as if `add` had never been there. */
function releaseEdits({ project, manifest, locks }: Workbench, lock: Lock): ManifestEdit[] {
  const wasFed = (folder: string): boolean =>
    locks.sides.some(({ targets }) => targets.get(folder)?.layers.every(isLocal) === false);
  const unfed = [...lock.targets].filter(
    ([folder, { layers }]) => layers.every(isLocal) && wasFed(folder) && own(manifest.local, folder),
  );
  if (unfed.length === 0) return [];
  const adopted = adoptedLayers(project.root, locks.sides);
  return unfed.flatMap(([folder, { layers }]) =>
    layers.every(({ path }) => adopted.has(path)) ? localEdit(folder, []) : [],
  );
}

function layerEdits({ manifest }: Workbench, { layers }: Placement): ManifestEdit[] {
  const byTarget = new Map<string, string[]>();
  for (const { target, layer } of layers) append(byTarget, target, layer);
  return [...byTarget].map(([target, more]) =>
    localEdit(target, [...new Set([...(own(manifest.local, target)?.files ?? []), ...more])]),
  );
}

/** The blocks that keep formatters and packagers off our files. A private install changes none of the project's files. */
async function withIgnores({ disk, index }: Workbench, lock: Lock): Promise<Lock> {
  const { ignoreLinesFor } = await import("./ignore-files.js");
  const outputs = [...lock.targets].flatMap(([folder, target]) => targetOutputs(lock.settings, folder, target));
  const whole = new Set(outputs.flatMap(({ kind, path }) => (kind === "file" || kind === "import" ? path : [])));
  const files = [...whole].filter((path) => !isWithin(HOME, path));
  const links = outputs.flatMap(({ kind, path, to = "" }) => (kind === "link" && whole.has(to) ? path : []));
  const isAllowed = (path: string): boolean =>
    lock.settings.commit !== "none" || own(lock.ignores, path) !== undefined || disk.at(path).kind === "absent";
  const found = [...ignoreLinesFor(disk, files, links)].filter(
    ([path]) => isAllowed(path) && disk.at(path).kind !== "link",
  );
  const unseen = Object.entries(lock.ignores ?? {}).filter(([path]) => index.skipped.has(path));
  return { ...lock, ignores: sortedRecord<readonly string[]>(new Map([...found, ...unseen])) };
}

/** `layers` stand in for the local layers on disk. */
export async function settle(start: Workbench, settling: Settling, layers?: Resolving["newLayers"]): Promise<Settled> {
  const { history } = settling;
  const first = await resolveWorkbench(start, layers);
  const placing: Placing = { ...settling, bench: start, resolution: first };
  const unsettled = [...first.lock.targets]
    .filter(([target, now]) => !stillFits(placing, target, now))
    .map(([target]) => target);
  const placement =
    unsettled.length > 0 ? await (await import("./place.js")).place(placing, unsettled) : emptyPlacement();
  const bench = await withEdits(start, [...releaseEdits(start, first.lock), ...layerEdits(start, placement)]);
  const resolution = bench === start ? first : await resolveWorkbench(bench, layers);
  const lock = withPlacement(resolution.lock, history, placement.targets);
  const isAsBefore = unsettled.length === 0 && lock.targets.size === history[0]?.targets.size;
  return { bench, placement, resolution: { ...resolution, lock: isAsBefore ? lock : await withIgnores(bench, lock) } };
}
