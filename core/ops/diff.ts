import type { DiffResult, FileDiff } from "../../schema/generated/output/diff.js";
import { isWithin } from "../base/paths.js";
import type { Session } from "../base/session.js";
import { foundAt, readFound } from "../disk/found.js";
import { readLocalLayer } from "../disk/local-layer.js";
import type { Output } from "../disk/output.js";
import { namesOfFile, namesOfText, outputsOf, shownAs } from "../disk/outputs.js";
import { findProject, insideProject, refuseMistyped } from "../disk/project.js";
import { compareWithLock, type Survey, survey } from "../disk/survey.js";
import type { Lock } from "../lock/lock.js";
import { diffTexts } from "../render/diff.js";
import { advance, refuseOffline } from "../resolve/advance.js";
import { recover } from "../resolve/recover.js";
import { createShelf, type Shelf } from "../resolve/shelf.js";
import { openWorkbench, resolveWorkbench } from "../resolve/workbench.js";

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

async function localEdits(surveyed: Survey, shelf: Shelf, isAsked: IsAsked): Promise<FileDiff[]> {
  const { project, disk, lock } = surveyed;
  const differences = await compareWithLock(surveyed);
  const files = differences.flatMap(({ output: file, owner, leaving }) =>
    owner === "user" && !leaving && isAsked(file, lock) ? file : [],
  );
  const { contents } = await recover(surveyed, shelf, { files, caches: [] });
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
  surveyed: Survey,
  shelf: Shelf,
  isAsked: IsAsked,
  { remote = false, tag }: DiffOptions,
): Promise<FileDiff[]> {
  const next = await resolveWorkbench(
    await advance(await openWorkbench(surveyed.project, shelf), { tag, movePins: remote }),
  );
  const [before, after] = [textsOf(surveyed.lock), textsOf(next.lock)];
  const changed = [...new Map([...before, ...after])]
    .map(([key, file]) => ({ file, from: before.get(key), to: after.get(key) }))
    .filter(({ file, from, to }) => from?.sha256 !== to?.sha256 && isAsked(file, to ? next.lock : surveyed.lock));
  const { contents } = await recover(surveyed, shelf, { files: changed.flatMap(({ from }) => from ?? []), caches: [] });
  return changed.map(({ file, from, to }) => {
    const path = shownAs(file, [next.lock, surveyed.lock]);
    return diffTexts(path, (from && contents.get(from.sha256)) ?? "", (to && next.contents.get(to.sha256)) ?? "");
  });
}

/** The text of local edits or, with `remote` or `tag`, the text that an update would change. */
export async function diff(options: DiffOptions = {}): Promise<DiffResult> {
  if (options.remote) refuseOffline(options);
  const project = findProject(options);
  const [surveyed, shelf] = [survey(project), createShelf(project, options)];
  const paths = (options.paths ?? []).map((path) => insideProject(project, path));
  const looksAhead = options.remote === true || options.sync === true || options.tag !== undefined;
  const namesOf = looksAhead ? namesOfText : namesOfFile;
  const isAsked: IsAsked = (file, lock) =>
    paths.length === 0 || namesOf(file, lock).some((name) => paths.some((path) => isWithin(path, name)));
  const diffs = await (looksAhead
    ? comingChanges(surveyed, shelf, isAsked, options)
    : localEdits(surveyed, shelf, isAsked));
  if (diffs.length === 0) refuseMistyped(project, paths);
  return { diffs };
}
