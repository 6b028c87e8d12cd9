/** The text that a lock pins. What the disk holds is used only if it has the pinned hash; all else comes from the source. */
import { withLf } from "../base/hash.js";
import { joinPath } from "../base/paths.js";
import type { Session } from "../base/session.js";
import { digestOf, findCached } from "../disk/cache.js";
import { isInPlace, readFound } from "../disk/found.js";
import { CACHE, cachedPath, unescapePath } from "../disk/layout.js";
import { homeOf } from "../disk/local-layer.js";
import type { Output } from "../disk/output.js";
import { holderOf, outputsOf } from "../disk/outputs.js";
import type { Survey } from "../disk/survey.js";
import type { Lock, LockedSource } from "../lock/lock.js";
import type { Needs, Recovery } from "../resolve/recover.js";
import type { Resolution } from "../resolve/resolve.js";
import type { Shelf } from "../resolve/shelf.js";
import type { Snapshot } from "../source/snapshot.js";
import { remember } from "../source/store.js";
import { NODE_FILE } from "../tree/tree.js";
import { admitLockedText, admitResolvedText } from "../trust/gate.js";
import type { CatalogNode } from "./catalog.js";
import type { Volume } from "./library.js";

export interface Installed {
  readonly lock: Lock;
  readonly volumes: readonly Volume[];
  /** The sources whose cache is not on disk, so that the paths of their nodes do not open yet. */
  readonly absent: readonly string[];
  /** The rendered text of a target. */
  rendered(target: string): Promise<Buffer>;
}

/** The lock of an earlier commit, whose sources are not to be read from the working tree. */
export interface PastSurvey extends Survey {
  openShelf(): Promise<Shelf>;
}

type Supply = (
  needs: Needs,
) => Promise<Pick<Recovery, "contents"> & { caches: ReadonlyMap<string, readonly Output[]> }>;

function snapshotOf(source: string, files: readonly Output[], read: (file: Output) => Buffer): Snapshot {
  const byPath = new Map(files.map((file) => [unescapePath(file.path.slice(`${CACHE}/${source}/`.length)), file]));
  return {
    paths: [...byPath.keys()].sort(),
    has: (path) => byPath.has(path),
    isLink: () => false,
    load: async () => {},
    read: (path) => read(byPath.get(path) as Output),
  };
}

async function openVolume(
  { project, disk }: Survey,
  supply: Supply,
  source: string,
  locked: LockedSource,
): Promise<Volume> {
  const home = homeOf(project.root, locked.request, locked);
  const placeOf = (path: string): string => (home ? joinPath(home, path) : cachedPath(source, path));
  let whole: Promise<Snapshot> | undefined;

  async function openWhole(): Promise<Snapshot> {
    const found = findCached(disk, source);
    if (digestOf(source, found) === locked.digest) return snapshotOf(source, found, ({ path }) => disk.read(path));
    const { contents, caches } = await supply({ files: [], caches: [source] });
    return snapshotOf(source, caches.get(source) ?? [], ({ sha256 }) => contents.get(sha256) as Buffer);
  }

  async function read({ path, sha256 }: CatalogNode): Promise<Buffer> {
    const found = disk.at(cachedPath(source, path));
    if (found.kind === "file" && found.sha256 === sha256) return disk.read(cachedPath(source, path));
    whole ??= openWhole();
    return (await whole).read(path);
  }

  const key = `${placeOf(NODE_FILE)} ${locked.digest}`;
  const catalog = await remember("catalogs", key, async () => {
    whole ??= openWhole();
    return (await import("./catalog.js")).buildCatalog(await whole, placeOf);
  });
  return { source, catalog, placeOf, key, read };
}

/** The lock that `update --tag` would write. Nothing is written. */
async function underTag({ project }: Survey, shelf: Shelf, tag: string): Promise<Resolution> {
  const [{ advance }, { openWorkbench, resolveWorkbench }] = await Promise.all([
    import("../resolve/advance.js"),
    import("../resolve/workbench.js"),
  ]);
  const bench = await advance(await openWorkbench(project, shelf), { tag, movePins: false });
  const resolution = await resolveWorkbench(bench);
  const wanted = [...outputsOf(resolution.lock, "links"), ...[...resolution.caches.values()].flat()];
  await admitResolvedText({ resolution, allowHidden: bench.manifest.allowHidden }, wanted);
  return resolution;
}

export async function openInstalled(
  surveyed: Survey | PastSurvey,
  session: Session,
  tag: string | undefined,
): Promise<Installed> {
  const { project, disk } = surveyed;
  let shelf: Promise<Shelf> | undefined;
  const openShelf = (): Promise<Shelf> =>
    (shelf ??=
      "openShelf" in surveyed
        ? surveyed.openShelf()
        : import("../resolve/shelf.js").then(({ createShelf }) => createShelf(project, session)));
  const tagged = tag === undefined ? undefined : await underTag(surveyed, await openShelf(), tag);
  const lock = tagged?.lock ?? surveyed.lock;

  /** What comes straight from a source has not been through `install`, and so not through its screen. */
  async function supply(needs: Needs): ReturnType<Supply> {
    if (tagged) return tagged;
    const recovery = await (await import("../resolve/recover.js")).recover(surveyed, await openShelf(), needs);
    await admitLockedText({ surveyed, wanted: needs.files, caches: recovery.caches, session }, recovery.contents);
    return recovery;
  }

  async function rendered(target: string): Promise<Buffer> {
    const output = holderOf(lock, target);
    if (isInPlace(disk, output)) return withLf(readFound(disk, output));
    const { contents } = await supply({ files: [output], caches: [] });
    return withLf(contents.get(output.sha256) as Buffer);
  }

  const cached = [...lock.sources].filter(([, { digest }]) => digest !== undefined);
  const volumes = await Promise.all(cached.map(([source, locked]) => openVolume(surveyed, supply, source, locked)));
  const absent = volumes.filter(
    ({ source, catalog }) => catalog.nodes.length > 0 && disk.folder(`${CACHE}/${source}`) !== "present",
  );
  return { lock, volumes, absent: absent.map(({ source }) => source), rendered };
}
