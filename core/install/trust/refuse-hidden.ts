/** For text that may hide something, finds the file that it comes from, and refuses it unless that file is excepted. */
import { ContextsError, rejectProblems } from "../../base/error.js";
import { sha256 } from "../../base/hash.js";
import type { Session } from "../../base/session.js";
import type { LockedSource } from "../../formats/lock/lock.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import type { Exceptions } from "../../formats/manifest/policy.js";
import type { Disk } from "../disk/inspect.js";
import { loadLocalLayer } from "../disk/local-layer.js";
import type { Output } from "../disk/output.js";
import { type Project, readTrustSettings } from "../disk/project.js";
import type { ProjectState } from "../disk/project-state.js";
import { recoverFromSources } from "../resolve/recover.js";
import type { Resolution } from "../resolve/resolve.js";
import { createSourceLoader } from "../resolve/source-loader.js";
import { findHidden, spelledOut } from "./hidden.js";
import {
  type CachedFiles,
  entryNames,
  exceptionFor,
  filesFromSources,
  isExcepted,
  type NamedFile,
  nameOfLayer,
  ownTextAt,
} from "./source-files.js";

const LINES_SHOWN = 5;

const hides = ({ name, bytes }: NamedFile): boolean => findHidden(name, bytes).length > 0;

function refuse(files: readonly NamedFile[], allowed: Exceptions | undefined, cause = ""): void {
  const refused = files.filter((file) => !isExcepted(allowed, file));
  const hint = [
    `${cause}agents would read what a reviewer cannot see, so nothing was changed`,
    `to accept the text as it is now, put this in \`contexts.yml\`${allowed ? ", under `allow_hidden`:" : ":\nallow_hidden:"}`,
    ...refused.map((file) => `  ${exceptionFor(file)}`),
  ].join("\n");
  const problems = refused.flatMap(({ name, bytes, lineInFile = (line) => line }) =>
    findHidden(name, bytes)
      .slice(0, LINES_SHOWN)
      .map((hidden) => ({ file: spelledOut(name), ...hidden, line: hidden.line && lineInFile(hidden.line), hint })),
  );
  rejectProblems("hidden-text", problems);
}

/** Hidden text is reported at the original files. If none of them hides anything, rendering brought it in. */
function refuseOriginals(originals: NamedFile[], installed: NamedFile[], allowed: Exceptions | undefined): void {
  const hiding = originals.filter(hides);
  refuse(hiding.length > 0 ? hiding : installed, allowed);
}

export function originalsOf({ lock, caches, originalOf }: Resolution): NamedFile[] {
  const files = filesFromSources(lock, caches).map((layer) => ({ name: nameOfLayer(layer), bytes: originalOf(layer) }));
  return [...files, ...entryNames(lock)];
}

export interface Resolved {
  readonly resolution: Resolution;
  readonly allowHidden: Exceptions | undefined;
}

export function refuseHiddenInResolved({ resolution, allowHidden }: Resolved, suspects: NamedFile[]): void {
  const installed = suspects.filter(hides);
  if (installed.length === 0) return;
  refuseOriginals(originalsOf(resolution), installed, allowHidden);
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
      const local = await loadLocalLayer(project.root, layer.path);
      if ("bytes" in local) originals.push({ name, bytes: local.bytes });
      continue;
    }
    const source = lock.sources.get(layer.source) as LockedSource;
    const snapshot = await loader.opener.open(source.request, source);
    await snapshot.load([layer.path]);
    originals.push({ name, bytes: snapshot.read(layer.path) });
  }
  return originals;
}

/** The hashes that a lock gives for its layers prove nothing, so an exception counts only for bytes that we have seen. */
export async function refuseHiddenInLocked(locked: Locked, suspects: NamedFile[]): Promise<void> {
  const hiding = suspects.filter(hides);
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
