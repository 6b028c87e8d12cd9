/** For text that may hide something, finds the file that it comes from, and refuses it unless that file is excepted. */

import { ContextsError, rejectProblems } from "../../base/error.js";
import { sha256 } from "../../base/hash.js";
import type { Session } from "../../base/session.js";
import { isBuiltIn } from "../../formats/lock/items.js";
import type { LockedSource } from "../../formats/lock/lock.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import type { Exceptions } from "../../formats/manifest/policy.js";
import type { Disk } from "../disk/inspect.js";
import { loadLocalLayer } from "../disk/local-layer.js";
import type { Output } from "../disk/output.js";
import { layerRootOf } from "../disk/private-records.js";
import { type Project, readTrustSettings } from "../disk/project.js";
import type { ProjectState } from "../disk/project-state.js";
import { recoverFromSources } from "../resolve/recover.js";
import type { Resolution } from "../resolve/resolve.js";
import { createSourceLoader } from "../resolve/source-loader.js";
import { findHidden, spelledOut } from "./hidden.js";
import { isBinary, originalsOfEntry } from "./item-originals.js";
import {
  type CachedFiles,
  distinctFiles,
  entryNames,
  exceptionFor,
  exceptionHint,
  filesFromSources,
  isExcepted,
  type NamedFile,
  nameOfLayer,
  ownTextAt,
} from "./source-files.js";

const LINES_SHOWN = 5;

const hides = ({ name, bytes, format }: NamedFile): boolean => findHidden(name, bytes, format).length > 0;

const hidingAmong = (suspects: readonly NamedFile[]): NamedFile[] =>
  suspects
    .map((file): NamedFile => (file.item && isBinary(file.name, file.bytes) ? { ...file, format: "binary" } : file))
    .filter(hides);

function refuse(files: readonly NamedFile[], allowed: Exceptions | undefined, cause = ""): void {
  const refused = distinctFiles(files).filter((file) => !isExcepted(allowed, file));
  const hint = [
    `${cause}agents would read what a reviewer cannot see, so nothing was changed`,
    exceptionHint("to accept the text as it is now", "allow_hidden", allowed),
    ...refused.map((file) => `  ${exceptionFor(file)}`),
  ].join("\n");
  const problems = refused.flatMap(({ name, bytes, format, lineInFile = (line) => line }) =>
    findHidden(name, bytes, format)
      .slice(0, LINES_SHOWN)
      .map((hidden) => ({ file: spelledOut(name), ...hidden, line: hidden.line && lineInFile(hidden.line), hint })),
  );
  rejectProblems("hidden-text", problems);
}

/** Hidden text is reported at the original files. If none of its own hides anything, rendering brought it in. */
function refuseOriginals(originals: NamedFile[], installed: NamedFile[], allowed: Exceptions | undefined): void {
  const hiding = originals.filter(hides);
  const traced = new Set(hiding.map(({ item }) => item));
  refuse([...hiding, ...installed.filter(({ item }) => !traced.has(item))], allowed);
}

/** Of the items, only those that `isWanted` chooses by their id. */
export function originalsOf(
  { lock, caches, items, originalOf }: Resolution,
  isWanted = (_id: string) => true,
): NamedFile[] {
  const files = filesFromSources(lock, caches).map((layer) => ({ name: nameOfLayer(layer), bytes: originalOf(layer) }));
  const ofItems = (items?.translated ?? []).flatMap((entry) =>
    isWanted(entry.id) ? originalsOfEntry(entry, originalOf) : [],
  );
  return [...files, ...entryNames(lock), ...ofItems];
}

export interface Resolved {
  readonly resolution: Resolution;
  readonly allowHidden: Exceptions | undefined;
}

export function refuseHiddenInResolved({ resolution, allowHidden }: Resolved, suspects: NamedFile[]): void {
  const installed = hidingAmong(suspects);
  if (installed.length === 0) return;
  const isWritten = (id: string): boolean =>
    !resolution.lock.items.get(id)?.held || installed.some(({ item }) => item === id);
  refuseOriginals(originalsOf(resolution, isWritten), installed, allowHidden);
}

export async function refuseHiddenInOwnText(project: Project, disk: Disk, paths: readonly string[]): Promise<void> {
  refuse(paths.map((path) => ownTextAt(disk, path)).filter(hides), (await readTrustSettings(project)).allowHidden);
}

export interface Locked {
  readonly projectState: ProjectState;
  readonly wanted: readonly Output[];
  readonly caches: CachedFiles;
  readonly session: Session;
}

/** Throws unless the sources, at their pins, give the very bytes that the lock names. */
async function provenOriginals({ projectState, wanted, caches, session }: Locked): Promise<NamedFile[]> {
  const { project, lock } = projectState;
  const loader = createSourceLoader(project, session);
  const files = wanted.filter(({ kind, text }) => kind !== "link" && text === undefined);
  await recoverFromSources(projectState, loader, { files, caches: [...caches.keys()] }, new Map());
  const originals = entryNames(lock);
  for (const layer of filesFromSources(lock, caches)) {
    const name = nameOfLayer(layer);
    if (layer.source === LOCAL) {
      const local = await loadLocalLayer(layerRootOf(project, layer.path), layer.path);
      if ("bytes" in local) originals.push({ name, bytes: local.bytes });
      continue;
    }
    const source = lock.sources.get(layer.source) as LockedSource;
    const snapshot = await loader.opener.open(source.request, source);
    await snapshot.load([layer.path]);
    originals.push({ name, bytes: snapshot.read(layer.path) });
  }
  const withItems = new Set(
    [...lock.items.values()].flatMap((item) => (item.held || isBuiltIn(item) ? [] : item.source)),
  );
  for (const name of [...lock.sources.keys()].filter((source) => withItems.has(source))) {
    const { deriveLockedItems } = await import("../resolve/items/recover-items.js");
    const { source, translated } = await deriveLockedItems(lock, loader, name, new Map());
    const installed = translated.filter(({ locked: { held } }) => !held);
    originals.push(...installed.flatMap((entry) => originalsOfEntry(entry, ({ path }) => source.snapshot.read(path))));
  }
  return originals;
}

/** The hashes that a lock gives for its layers prove nothing, so an exception counts only for bytes that we have seen. */
export async function refuseHiddenInLocked(locked: Locked, suspects: NamedFile[]): Promise<void> {
  const hiding = hidingAmong(suspects);
  if (hiding.length === 0) return;
  const { allowHidden } = await readTrustSettings(locked.projectState.project);
  const hashes = new Set(Object.values(allowHidden ?? {}));
  const installed = hiding.filter(({ bytes }) => !hashes.has(sha256(bytes)));
  const hasHiddenName = hiding.some(({ name }) => hides({ name, bytes: Buffer.alloc(0) }));
  if (installed.length === 0 && !hasHiddenName) return;
  let originals: NamedFile[];
  try {
    originals = await provenOriginals(locked);
  } catch (error) {
    if (!(error instanceof ContextsError)) throw error;
    return refuse(hiding, allowHidden, `this text could not be traced to a source: ${spelledOut(error.message)}\n`);
  }
  refuseOriginals(originals, installed, allowHidden);
}
