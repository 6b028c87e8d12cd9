/** The diffs of installed text: against the disk, or against the lock that an update would write. */
import type { FileDiff } from "../../../schema/generated/output/diff.js";
import type { Lock } from "../../formats/lock/lock.js";
import { foundAt, readFound } from "../disk/found.js";
import { readLocalLayer } from "../disk/local-layer.js";
import type { Output } from "../disk/output.js";
import { compareWithLock, type ProjectState } from "../disk/project-state.js";
import { outputsOf, shownAs } from "../disk/wanted-outputs.js";
import { diffTexts } from "../render/diff.js";
import { openManifestDraft } from "../resolve/manifest-draft.js";
import { resolveDraft } from "../resolve/open-sources.js";
import { recover } from "../resolve/recover.js";
import type { SourceLoader } from "../resolve/source-loader.js";
import { type UnlockOptions, unlockPins } from "../resolve/unlock-pins.js";

/** Whether the user asked about a file of a lock. */
export type IsAsked = (file: Output, lock: Lock) => boolean;

export async function localEdits(
  projectState: ProjectState,
  loader: SourceLoader,
  isAsked: IsAsked,
): Promise<FileDiff[]> {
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
    const installed = file.text ?? contents.get(file.sha256) ?? "";
    return diffTexts(shownAs(file, [lock]), installed, "bytes" in edited ? edited.bytes : "");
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

export async function comingChanges(
  projectState: ProjectState,
  loader: SourceLoader,
  isAsked: IsAsked,
  unlock: UnlockOptions,
): Promise<FileDiff[]> {
  const next = await resolveDraft(await unlockPins(await openManifestDraft(projectState.project, loader), unlock));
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
