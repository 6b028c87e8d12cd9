/** To tell a real tag switch from an edited lock, redo the switch from the pins and the files of the base. */
import { ContextsError } from "../../base/error.js";
import { parentOf } from "../../base/paths.js";
import { getOwn, sameData } from "../../base/records.js";
import { formatLock } from "../../formats/lock/format.js";
import type { Lock } from "../../formats/lock/lock.js";
import { sourceEdits, writtenByTarget } from "../../formats/manifest/common-edits.js";
import { editManifest } from "../../formats/manifest/edit.js";
import { loadManifest } from "../../formats/manifest/load.js";
import { splitLocalFile } from "../../formats/manifest/manifest.js";
import { commentsIn } from "../../formats/manifest/yaml-data.js";
import { parseYaml } from "../../formats/manifest/yaml-file.js";
import type { Body } from "../../install/disk/changes.js";
import { compare } from "../../install/disk/compare.js";
import { formerOutputs } from "../../install/disk/former-outputs.js";
import { indexStateOf, isLeftToGit } from "../../install/disk/index-state.js";
import { obsoleteFiles } from "../../install/disk/leftovers.js";
import type { Output } from "../../install/disk/output.js";
import { createOwnership } from "../../install/disk/ownership.js";
import { planChanges } from "../../install/disk/plan-changes.js";
import { tryParseLock } from "../../install/disk/read-lockfile.js";
import { outputsOf } from "../../install/disk/wanted-outputs.js";
import { type PlacedResolution, resolveAndPlace } from "../../install/place/resolve-and-place.js";
import type { ManifestDraft } from "../../install/resolve/manifest-draft.js";
import { folderAt } from "../../sources/folder-at-commit.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { diskAtBase } from "./base-disk.js";
import type { BaseState } from "./base-state.js";

export interface TagSwitch {
  readonly manifestText: string;
  readonly lock: Lock;
  readonly lockText: string;
  readonly cached: readonly Output[];
  /** What the switch writes over the base, by path. `undefined` is a deletion. */
  readonly written: ReadonlyMap<string, Body | undefined>;
}

/** A manifest's data and comments, without the tags of these sources. */
function untagged(text: string, sources: readonly string[]): { data: object; comments: unknown } {
  const edits = sources.flatMap((name) => sourceEdits(name, { tag: undefined }));
  const rest = editManifest(text, edits);
  return { data: parseYaml(rest).toJS(), comments: commentsIn(rest) };
}

async function localLayersOf(locks: readonly Lock[], snapshot: Snapshot): Promise<Map<string, Buffer>> {
  const files = locks.flatMap(({ local }) => Object.values(local?.mappings ?? {}).flat());
  const paths = files.map((file) => splitLocalFile(file).path);
  await snapshot.load(paths);
  return new Map(paths.filter((path) => snapshot.has(path)).map((path) => [path, snapshot.read(path)]));
}

/** A folder that neither the base nor the new lock knows was made after the switch. */
function foldersKnownTo(base: Snapshot, claimed: Lock): string[] {
  const watched = [claimed.local, ...claimed.sources.values()].flatMap((part) =>
    Object.values(part?.folders ?? {}).flat(),
  );
  const outputs = outputsOf(claimed, "links").map(({ path }) => path);
  return [...new Set([...base.paths, ...outputs].map(parentOf)), ...claimed.targets.keys(), ...watched];
}

async function writtenBy(placed: PlacedResolution, base: Lock): Promise<TagSwitch["written"]> {
  const { draft, resolution, placement } = placed;
  const { project, disk, index } = draft;
  const { lock, contents } = resolution;
  const found = await compare({
    disk,
    wanted: outputsOf(lock, "links"),
    former: formerOutputs(disk, { replaced: [base], journal: [], isLeftAlone: () => true }),
    isOurs: createOwnership(project, disk, [base]),
    adopted: placement.taken,
  });
  const differences = found.filter(({ output }) => !isLeftToGit(index, disk, output));
  const shownAs = ({ path }: Output): string => path;
  const { changes } = planChanges(differences, { disk, contents, shownAs, edits: "refuse", command: "update" });
  return new Map([...changes, ...obsoleteFiles({ differences, lock, disk }, [])].map(({ path, body }) => [path, body]));
}

async function resolveAgain(baseState: BaseState, text: string, claimed: Lock): Promise<TagSwitch | undefined> {
  const { project, checkout, commit, lock, lockText, manifest: saved } = baseState;
  if (saved.text === undefined) return undefined;
  const { sources: requests, settings } = await loadManifest(saved.name, text, "project");
  // The first switch that brings items also writes `tools`, from signs that its own files have changed since.
  const bringsTools = !lock.settings.tools && settings.tools;
  const start = bringsTools ? editManifest(saved.text, [{ keys: ["tools"], value: settings.tools }]) : saved.text;
  const sources = [...lock.sources.keys()].filter((name) => getOwn(requests, name));
  const [before, after] = [untagged(start, sources), untagged(text, sources)];
  // A switch itself edits `local`, where it replaces or restores a link of the project's.
  if (!sameData({ ...before.data, local: null }, { ...after.data, local: null })) return undefined;

  const edits = sources.flatMap((name) => sourceEdits(name, { tag: writtenByTarget(getOwn(requests, name)?.tag) }));
  const retagged = editManifest(start, edits);
  const base = await folderAt(checkout, commit, checkout.prefix);
  const disk = await diskAtBase(baseState, foldersKnownTo(base, claimed));
  const draft: ManifestDraft = {
    project,
    disk,
    index: await indexStateOf(project, disk),
    loader: await baseState.openLoader(),
    locks: { text: lockText, sides: [lock] },
    history: [lock],
    saved,
    text: retagged,
    manifest: await loadManifest(saved.name, retagged, "project"),
    unlocked: new Set(),
    fetchUrls: new Map(),
    create: false,
  };
  const isOurs = createOwnership(project, disk, [lock]);
  const placed = await resolveAndPlace(
    draft,
    { isOurs, history: [lock], isThorough: false, keepsAdditions: false, setsAside: "none" },
    await localLayersOf([lock, claimed], base),
  );
  if (!sameData(untagged(placed.draft.text, sources), after)) return undefined;
  const { lock: switched, caches } = placed.resolution;
  return {
    manifestText: text,
    lock: switched,
    lockText: formatLock(switched),
    cached: [...caches.values()].flat(),
    written: await writtenBy(placed, lock),
  };
}

const isRefusal = ({ exitCode, code }: ContextsError): boolean =>
  exitCode === 2 || code === "edited" || code === "personal";

/** What a manifest gives, if it differs from the base's in `tag` alone. */
export async function redoTagSwitch(base: BaseState, text: string, lockText: string): Promise<TagSwitch | undefined> {
  const claimed = tryParseLock(base.project, lockText);
  try {
    return claimed && (await resolveAgain(base, text, claimed));
  } catch (error) {
    // A manifest that cannot be applied is no switch. Other errors, such as an unreachable source, prove nothing.
    if (error instanceof ContextsError && isRefusal(error)) return undefined;
    throw error;
  }
}
