/** The text that a lock pins. What the disk holds is used only if it has the pinned hash; all else comes from the source. */

import { withLf } from "../../base/hash.js";
import { joinPath } from "../../base/paths.js";
import type { Session } from "../../base/session.js";
import type { Lock, LockedSource } from "../../formats/lock/lock.js";
import { NODE_FILE } from "../../formats/tree/tree.js";
import { digestOf, findCached } from "../../install/disk/cache.js";
import { isInPlace, readFound } from "../../install/disk/found.js";
import { CACHE, cachedPath, unescapePath } from "../../install/disk/layout.js";
import { inProjectFolderOf } from "../../install/disk/local-layer.js";
import type { Output } from "../../install/disk/output.js";
import type { ProjectState } from "../../install/disk/project-state.js";
import { outputsOf, textOutputOf } from "../../install/disk/wanted-outputs.js";
import type { ContentsNeeded, Recovery } from "../../install/resolve/recover.js";
import type { Resolution } from "../../install/resolve/resolve.js";
import type { SourceLoader } from "../../install/resolve/source-loader.js";
import { checkLockedText, checkResolvedText } from "../../install/trust/before-install.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { memoizeInStore } from "../../sources/store/store.js";
import type { CatalogNode, SourceTree } from "./catalog.js";

export interface InstalledTrees {
  /** As it stands, while `lock` may be that of another tag. */
  readonly projectState: ProjectState;
  readonly lock: Lock;
  readonly sourceTrees: readonly SourceTree[];
  /** The sources whose cache is not on disk, so that the paths of their nodes do not open yet. */
  readonly absent: readonly string[];
  /** The rendered text of a target. */
  rendered(target: string): Promise<Buffer>;
}

/** The lock of an earlier commit, whose sources are not to be read from the working tree. */
export interface PastProjectState extends ProjectState {
  openLoader(): Promise<SourceLoader>;
}

type FetchContents = (
  needs: ContentsNeeded,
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

async function openSourceTree(
  { project, disk }: ProjectState,
  fetchContents: FetchContents,
  source: string,
  locked: LockedSource,
): Promise<SourceTree> {
  const folder = inProjectFolderOf(project.root, locked.request, locked);
  const projectPathOf = (path: string): string => (folder ? joinPath(folder, path) : cachedPath(source, path));
  let snapshot: Promise<Snapshot> | undefined;

  async function openSnapshot(): Promise<Snapshot> {
    const found = findCached(disk, source);
    if (digestOf(source, found) === locked.digest) return snapshotOf(source, found, ({ path }) => disk.read(path));
    const { contents, caches } = await fetchContents({ files: [], caches: [source] });
    return snapshotOf(source, caches.get(source) ?? [], ({ sha256 }) => contents.get(sha256) as Buffer);
  }

  async function read({ path, sha256 }: CatalogNode): Promise<Buffer> {
    const found = disk.at(cachedPath(source, path));
    if (found.kind === "file" && found.sha256 === sha256) return disk.read(cachedPath(source, path));
    snapshot ??= openSnapshot();
    return (await snapshot).read(path);
  }

  const key = `${projectPathOf(NODE_FILE)} ${locked.digest}`;
  const catalog = await memoizeInStore("catalogs", key, async () => {
    snapshot ??= openSnapshot();
    return (await import("./catalog.js")).buildCatalog(await snapshot, projectPathOf);
  });
  return { source, catalog, projectPathOf, key, read };
}

/** The lock that `update --tag` would write. Nothing is written. */
async function resolveUnderTag({ project }: ProjectState, loader: SourceLoader, tag: string): Promise<Resolution> {
  const { unlockPins } = await import("../../install/resolve/unlock-pins.js");
  const { openManifestDraft } = await import("../../install/resolve/manifest-draft.js");
  const { resolveDraft } = await import("../../install/resolve/open-sources.js");
  const draft = await unlockPins(await openManifestDraft(project, loader), { tag, movePins: false });
  const resolution = await resolveDraft(draft);
  const wanted = [...outputsOf(resolution.lock, "links"), ...[...resolution.caches.values()].flat()];
  await checkResolvedText({ resolution, allowHidden: draft.manifest.allowHidden }, wanted);
  return resolution;
}

async function createLoader(projectState: ProjectState | PastProjectState, session: Session): Promise<SourceLoader> {
  if ("openLoader" in projectState) return projectState.openLoader();
  return (await import("../../install/resolve/source-loader.js")).createSourceLoader(projectState.project, session);
}

/** Text that comes straight from a source has not passed the checks of `install`, so it is checked here. */
async function fetchChecked(
  projectState: ProjectState,
  loader: SourceLoader,
  needs: ContentsNeeded,
  session: Session,
): Promise<Recovery> {
  const { recover } = await import("../../install/resolve/recover.js");
  const recovery = await recover(projectState, loader, needs);
  await checkLockedText({ projectState, wanted: needs.files, caches: recovery.caches, session }, recovery.contents);
  return recovery;
}

/** One output of the project's lock, whatever has become of it on disk. */
export async function readPinned(projectState: ProjectState, output: Output, session: Session): Promise<Buffer> {
  if (isInPlace(projectState.disk, output)) return readFound(projectState.disk, output);
  const loader = await createLoader(projectState, session);
  const { contents } = await fetchChecked(projectState, loader, { files: [output], caches: [] }, session);
  return contents.get(output.sha256) as Buffer;
}

export async function openInstalledTrees(
  projectState: ProjectState | PastProjectState,
  session: Session,
  tag: string | undefined,
): Promise<InstalledTrees> {
  const { disk } = projectState;
  let loader: Promise<SourceLoader> | undefined;
  const openLoader = (): Promise<SourceLoader> => (loader ??= createLoader(projectState, session));
  const tagged = tag === undefined ? undefined : await resolveUnderTag(projectState, await openLoader(), tag);
  const lock = tagged?.lock ?? projectState.lock;

  const fetchContents: FetchContents = async (needs) =>
    tagged ?? fetchChecked(projectState, await openLoader(), needs, session);

  async function rendered(target: string): Promise<Buffer> {
    const output = textOutputOf(lock, target);
    if (isInPlace(disk, output)) return withLf(readFound(disk, output));
    const { contents } = await fetchContents({ files: [output], caches: [] });
    return withLf(contents.get(output.sha256) as Buffer);
  }

  const cached = [...lock.sources].filter(([, { digest }]) => digest !== undefined);
  const sourceTrees = await Promise.all(
    cached.map(([source, locked]) => openSourceTree(projectState, fetchContents, source, locked)),
  );
  const absent = sourceTrees.filter(
    ({ source, catalog }) => catalog.nodes.length > 0 && disk.folder(`${CACHE}/${source}`) !== "present",
  );
  return { projectState, lock, sourceTrees, absent: absent.map(({ source }) => source), rendered };
}
