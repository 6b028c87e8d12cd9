import type { DiffResult, FileDiff } from "../../schema/generated/output/diff.js";
import { isWithin } from "../base/paths.js";
import type { Session } from "../base/session.js";
import type { Lock } from "../formats/lock/lock.js";
import { foundAt, readFound } from "../install/disk/found.js";
import { readLocalLayer } from "../install/disk/local-layer.js";
import type { Output } from "../install/disk/output.js";
import { findProject, insideProject, refuseMistyped } from "../install/disk/project.js";
import { compareWithLock, type ProjectState, readProjectState } from "../install/disk/project-state.js";
import { namesOfFile, namesOfText, outputsOf, shownAs } from "../install/disk/wanted-outputs.js";
import { diffTexts } from "../install/render/diff.js";
import { openManifestDraft, resolveDraft } from "../install/resolve/manifest-draft.js";
import { recover } from "../install/resolve/recover.js";
import { createSourceLoader, type SourceLoader } from "../install/resolve/source-loader.js";
import { refuseOffline, unlockPins } from "../install/resolve/unlock-pins.js";

export interface DiffOptions extends Session {
  /** Only files at or below these paths. */
  readonly paths?: readonly string[];
  /** What `update` would change. */
  readonly remote?: boolean;
  /** What `update --tag` would change. */
  readonly tag?: string;
  /** What `sync` would change. */
  readonly sync?: boolean;
}

/** Whether the user asked about a file of a lock. */
type IsAsked = (file: Output, lock: Lock) => boolean;

async function localEdits(projectState: ProjectState, loader: SourceLoader, isAsked: IsAsked): Promise<FileDiff[]> {
  const { project, disk, lock } = projectState;
  const differences = await compareWithLock(projectState);
  const files = differences.flatMap(({ output: file, owner, leaving }) =>
    owner === "user" && !leaving && isAsked(file, lock) ? file : [],
  );
  const { contents } = await recover(projectState, loader, { files, caches: [] });
  return files.map((file) => {
    const found = foundAt(disk, file);
    if (found.kind === "damaged") throw found.error;
    const edited = found.kind === "file" ? { bytes: readFound(disk, file) } : readLocalLayer(project.root, file.path);
    return diffTexts(
      shownAs(file, [lock]),
      file.text ?? contents.get(file.sha256) ?? "",
      "bytes" in edited ? edited.bytes : "",
    );
  });
}

/** One file for each text of a lock: a target under its first name, and each file that targets link to. */
function textsOf(lock: Lock): Map<string, Output> {
  const texts = new Map<string, Output>();
  for (const file of outputsOf(lock, "copies").filter(({ role }) => role !== "setting")) {
    if (!texts.has(file.target ?? file.path)) texts.set(file.target ?? file.path, file);
  }
  return texts;
}

async function comingChanges(
  projectState: ProjectState,
  loader: SourceLoader,
  isAsked: IsAsked,
  { remote = false, tag }: DiffOptions,
): Promise<FileDiff[]> {
  const next = await resolveDraft(
    await unlockPins(await openManifestDraft(projectState.project, loader), { tag, movePins: remote }),
  );
  const [before, after] = [textsOf(projectState.lock), textsOf(next.lock)];
  const changed = [...new Map([...before, ...after])]
    .map(([key, file]) => ({ file, from: before.get(key), to: after.get(key) }))
    .filter(({ file, from, to }) => from?.sha256 !== to?.sha256 && isAsked(file, to ? next.lock : projectState.lock));
  const { contents } = await recover(projectState, loader, {
    files: changed.flatMap(({ from }) => from ?? []),
    caches: [],
  });
  return changed.map(({ file, from, to }) => {
    const path = shownAs(file, [next.lock, projectState.lock]);
    return diffTexts(path, (from && contents.get(from.sha256)) ?? "", (to && next.contents.get(to.sha256)) ?? "");
  });
}

/** The text of local edits or, with `remote` or `tag`, the text that an update would change. */
export async function diff(options: DiffOptions = {}): Promise<DiffResult> {
  if (options.remote) refuseOffline(options);
  const project = findProject(options);
  const [projectState, loader] = [readProjectState(project), createSourceLoader(project, options)];
  const paths = (options.paths ?? []).map((path) => insideProject(project, path));
  const looksAhead = options.remote === true || options.sync === true || options.tag !== undefined;
  const namesOf = looksAhead ? namesOfText : namesOfFile;
  const isAsked: IsAsked = (file, lock) =>
    paths.length === 0 || namesOf(file, lock).some((name) => paths.some((path) => isWithin(path, name)));
  const diffs = await (looksAhead
    ? comingChanges(projectState, loader, isAsked, options)
    : localEdits(projectState, loader, isAsked));
  if (diffs.length === 0) refuseMistyped(project, paths);
  return { diffs };
}
