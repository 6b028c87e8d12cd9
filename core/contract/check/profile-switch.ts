/** A switch of profile is told from a forgery by making it again, from the pins and the files of the base. */
import { ContextsError } from "../../base/error.js";
import { chainTo, parentOf } from "../../base/paths.js";
import { sameData } from "../../base/records.js";
import { indexStateOf } from "../../disk/index-state.js";
import type { Disk } from "../../disk/inspect.js";
import { parseIfSound } from "../../disk/locks.js";
import type { Output } from "../../disk/output.js";
import { formatLock } from "../../lock/format.js";
import type { Lock } from "../../lock/lock.js";
import { editManifest } from "../../manifest/edit.js";
import { sourceEdits } from "../../manifest/edits.js";
import { loadManifest } from "../../manifest/load.js";
import { splitLocalFile } from "../../manifest/manifest.js";
import { commentsIn } from "../../manifest/yaml-data.js";
import { parseYaml } from "../../manifest/yaml-file.js";
import { withPlacement } from "../../resolve/placement.js";
import { resolveWorkbench, type Workbench } from "../../resolve/workbench.js";
import { folderAt } from "../../source/past-folder.js";
import type { Snapshot } from "../../source/snapshot.js";
import type { Terms } from "./terms.js";

export interface Switch {
  readonly manifestText: string;
  readonly lock: Lock;
  readonly lockText: string;
  readonly cached: readonly Output[];
}

function untagged(text: string, sources: readonly string[]): unknown {
  const rest = editManifest(
    text,
    sources.flatMap((name) => sourceEdits(name, { tag: undefined })),
  );
  return [parseYaml(rest).toJS(), commentsIn(rest)];
}

async function localLayersOf({ local }: Lock, snapshot: Snapshot): Promise<Map<string, Buffer>> {
  const paths = Object.values(local?.mappings ?? {}).flatMap((files) => files.map((file) => splitLocalFile(file).path));
  await snapshot.load(paths);
  return new Map(paths.filter((path) => snapshot.has(path)).map((path) => [path, snapshot.read(path)]));
}

/** The disk as the switch saw it: a folder that neither the base nor the new lock knows was made afterwards. */
function withoutLaterFolders(disk: Disk, base: Snapshot, claimed: Lock): Disk {
  const watched = [claimed.local, ...claimed.sources.values()].flatMap((part) =>
    Object.values(part?.folders ?? {}).flat(),
  );
  const known = new Set([...new Set(base.paths.map(parentOf)), ...claimed.targets.keys(), ...watched].flatMap(chainTo));
  return { ...disk, folder: (path) => (known.has(path) ? disk.folder(path) : "absent") };
}

async function remake(terms: Terms, text: string, claimed: Lock): Promise<Switch | undefined> {
  const { project, checkout, commit, disk, lock, lockText, manifest: saved } = terms;
  const manifest = await loadManifest(saved.name, text, "project");
  const sources = [...lock.sources.keys()];
  if (saved.text === undefined || !sameData(untagged(saved.text, sources), untagged(text, sources))) return undefined;
  const base = await folderAt(checkout, commit, checkout.prefix);
  const bench: Workbench = {
    project,
    disk: withoutLaterFolders(disk, base, claimed),
    index: await indexStateOf(project, disk),
    shelf: await terms.openShelf(),
    locks: { text: lockText, sides: [lock] },
    saved,
    text,
    manifest,
    released: new Set(),
    fetchUrls: new Map(),
    create: false,
  };
  const resolved = await resolveWorkbench(bench, await localLayersOf(lock, base));
  const switched = withPlacement(resolved.lock, [lock]);
  return {
    manifestText: text,
    lock: switched,
    lockText: formatLock(switched),
    cached: [...resolved.caches.values()].flat(),
  };
}

/** What a manifest gives, if it differs from the base's in `tag` alone. */
export async function switchTo(terms: Terms, text: string, lockText: string): Promise<Switch | undefined> {
  const claimed = parseIfSound(terms.project, lockText);
  try {
    return claimed && (await remake(terms, text, claimed));
  } catch (error) {
    // A manifest that cannot be applied is no switch. A source out of reach leaves the question open.
    if (error instanceof ContextsError && error.exitCode === 2) return undefined;
    throw error;
  }
}
