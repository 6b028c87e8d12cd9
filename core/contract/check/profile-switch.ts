/** To tell a real tag switch from an edited lock, redo the switch from the pins and the files of the base. */
import { ContextsError } from "../../base/error.js";
import { parentOf } from "../../base/paths.js";
import { own, sameData } from "../../base/records.js";
import type { Body } from "../../disk/changes.js";
import { compare } from "../../disk/compare.js";
import { formerOutputs } from "../../disk/former.js";
import { indexStateOf, isLeftToGit } from "../../disk/index-state.js";
import { spentFiles } from "../../disk/leftovers.js";
import { parseIfSound } from "../../disk/locks.js";
import type { Output } from "../../disk/output.js";
import { outputsOf } from "../../disk/outputs.js";
import { createOwnership } from "../../disk/ownership.js";
import { planChanges } from "../../disk/plan-changes.js";
import { formatLock } from "../../lock/format.js";
import type { Lock } from "../../lock/lock.js";
import { editManifest } from "../../manifest/edit.js";
import { sourceEdits, writtenByTarget } from "../../manifest/edits.js";
import { loadManifest } from "../../manifest/load.js";
import { splitLocalFile } from "../../manifest/manifest.js";
import { commentsIn } from "../../manifest/yaml-data.js";
import { parseYaml } from "../../manifest/yaml-file.js";
import { type Settled, settle } from "../../resolve/settle.js";
import type { Workbench } from "../../resolve/workbench.js";
import { folderAt } from "../../source/past-folder.js";
import type { Snapshot } from "../../source/snapshot.js";
import { pastDisk } from "./past-disk.js";
import type { Terms } from "./terms.js";

export interface Switch {
  readonly manifestText: string;
  readonly lock: Lock;
  readonly lockText: string;
  readonly cached: readonly Output[];
  /** What the switch writes over the base, by path. `undefined` is a deletion. */
  readonly written: ReadonlyMap<string, Body | undefined>;
}

/** A manifest's data and comments, without the tags of these sources. */
function untagged(text: string, sources: readonly string[]): { data: object; comments: unknown } {
  const rest = editManifest(
    text,
    sources.flatMap((name) => sourceEdits(name, { tag: undefined })),
  );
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

async function writtenBy({ bench, resolution, placement }: Settled, base: Lock): Promise<Switch["written"]> {
  const { project, disk, index } = bench;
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
  return new Map([...changes, ...spentFiles({ differences, lock, disk }, [])].map(({ path, body }) => [path, body]));
}

async function remake(terms: Terms, text: string, claimed: Lock): Promise<Switch | undefined> {
  const { project, checkout, commit, lock, lockText, manifest: saved } = terms;
  if (saved.text === undefined) return undefined;
  const requests = (await loadManifest(saved.name, text, "project")).sources;
  const sources = [...lock.sources.keys()].filter((name) => own(requests, name));
  const [before, after] = [untagged(saved.text, sources), untagged(text, sources)];
  // A switch itself edits `local`, where it replaces or restores a link of the project's.
  if (!sameData({ ...before.data, local: null }, { ...after.data, local: null })) return undefined;

  const retagged = editManifest(
    saved.text,
    sources.flatMap((name) => sourceEdits(name, { tag: writtenByTarget(own(requests, name)?.tag) })),
  );
  const base = await folderAt(checkout, commit, checkout.prefix);
  const disk = await pastDisk(terms, foldersKnownTo(base, claimed));
  const bench: Workbench = {
    project,
    disk,
    index: await indexStateOf(project, disk),
    shelf: await terms.openShelf(),
    locks: { text: lockText, sides: [lock] },
    saved,
    text: retagged,
    manifest: await loadManifest(saved.name, retagged, "project"),
    released: new Set(),
    fetchUrls: new Map(),
    create: false,
  };
  const isOurs = createOwnership(project, disk, [lock]);
  const settled = await settle(
    bench,
    { isOurs, history: [lock], isThorough: false, keepsAdditions: false, setsAside: "none" },
    await localLayersOf([lock, claimed], base),
  );
  if (!sameData(untagged(settled.bench.text, sources), after)) return undefined;
  const { lock: switched, caches } = settled.resolution;
  return {
    manifestText: text,
    lock: switched,
    lockText: formatLock(switched),
    cached: [...caches.values()].flat(),
    written: await writtenBy(settled, lock),
  };
}

const isRefusal = ({ exitCode, code }: ContextsError): boolean =>
  exitCode === 2 || code === "edited" || code === "personal";

/** What a manifest gives, if it differs from the base's in `tag` alone. */
export async function switchTo(terms: Terms, text: string, lockText: string): Promise<Switch | undefined> {
  const claimed = parseIfSound(terms.project, lockText);
  try {
    return claimed && (await remake(terms, text, claimed));
  } catch (error) {
    // A manifest that cannot be applied is no switch. A source out of reach leaves the question open.
    if (error instanceof ContextsError && isRefusal(error)) return undefined;
    throw error;
  }
}
