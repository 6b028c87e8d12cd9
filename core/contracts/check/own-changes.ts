/** Sets aside the changes that are the work of `contexts` itself: TASK.md, stand-ins for links, and a switch of profile. */
import { sha256, withLf } from "../../base/hash.js";
import { LOCK_NAME, type Lock } from "../../formats/lock/lock.js";
import { isInPlace } from "../../install/disk/found.js";
import { cachedPath } from "../../install/disk/layout.js";
import { findLinkSupport } from "../../install/disk/link-support.js";
import type { FileOutput, Output } from "../../install/disk/output.js";
import { outputsOf } from "../../install/disk/wanted-outputs.js";
import { taskFileIn } from "../../sources/git/task-file.js";
import type { BaseState } from "./base-state.js";
import type { ChangeStage, PathChange } from "./changes.js";
import { type ContentReader, createContentReader } from "./contents.js";
import type { TagSwitch } from "./tag-switch.js";

export interface FilteredChanges {
  /** The changes that are left to judge. */
  readonly changes: readonly PathChange[];
  /** The locks of the switches of profile. */
  readonly switched: readonly Lock[];
  /** The files that a switch should have changed too. */
  readonly leftBehind: readonly string[];
}

const hasText = (bytes: Buffer | undefined, text: Buffer | string): boolean =>
  bytes !== undefined && withLf(bytes).equals(withLf(Buffer.from(text)));

/** The switches that some stage holds both the manifest and the lock of. */
async function findSwitches(
  baseState: BaseState,
  changes: readonly PathChange[],
): Promise<Map<ChangeStage, TagSwitch>> {
  const found = new Map<ChangeStage, TagSwitch>();
  const records = changes.filter(({ path }) => path === baseState.manifest.name || path === LOCK_NAME);
  const read = await createContentReader(baseState, records);
  for (const stage of new Set(records.map((change) => change.stage))) {
    const [changedText, lockText] = [baseState.manifest.name, LOCK_NAME].map((name) => {
      const change = records.find((record) => record.stage === stage && record.path === name);
      const bytes = change && read(change);
      return bytes && withLf(bytes).toString();
    });
    // A switch there and back leaves the manifest as it was, and an older lock converted.
    const text = changedText ?? (baseState.lock.imported && baseState.manifest.text);
    if (text === undefined || lockText === undefined) continue;
    const made =
      [...found.values()].find((other) => other.manifestText === text && other.lockText === lockText) ??
      (await (await import("./tag-switch.js")).redoTagSwitch(baseState, text, lockText));
    if (made?.lockText === lockText) found.set(stage, made);
  }
  return found;
}

/** The paths at which the outputs of two locks differ. */
function differing(...locks: [Lock, Lock]): string[] {
  const valueOf = (output: Output): string => (output.kind === "link" ? output.value : output.kind + output.sha256);
  const [before, after] = locks.map((lock) => new Map(outputsOf(lock, "links").map((one) => [one.path, valueOf(one)])));
  const paths = new Set(locks.flatMap((lock) => outputsOf(lock, "links").map(({ path }) => path)));
  return [...paths].filter((path) => before?.get(path) !== after?.get(path));
}

/** By path, the copies that a checkout without links holds for a lock. */
function linkCopiesOf(lock: Lock): Map<string, FileOutput> {
  const files = outputsOf(lock, "copies").filter((output) => output.kind === "file");
  return new Map(files.flatMap((file) => (file.standsFor ? [[file.path, file]] : [])));
}

/** Whether a change is one that this switch makes, a stand-in aside. */
function createSwitchTest(
  { manifest, lock }: BaseState,
  made: TagSwitch,
  read: ContentReader,
): (change: PathChange) => boolean {
  const cached = new Map(made.cached.map((file) => [file.path, file.sha256]));
  const written = new Map(made.written)
    .set(manifest.name, { kind: "file", content: made.manifestText })
    .set(LOCK_NAME, { kind: "file", content: made.lockText });

  return (change) => {
    const { path, stage, before, after } = change;
    if (after === "executable" ? before !== after : before === "executable" && after === "file") return false;
    if (cached.has(path) && after === "file") return sha256(read(change) ?? "") === cached.get(path);
    if (!written.has(path)) {
      const wasCached = [...lock.sources.keys()].some((name) => path.startsWith(cachedPath(name, "")));
      return wasCached && after === "absent" && !cached.has(path);
    }
    const body = written.get(path);
    if (!body) return after === "absent";
    if (body.kind === "file") return hasText(read(change), body.content);
    // In a checkout without links, git shows a link of the index as a file with its value.
    return (
      change.link === body.value || (stage === "working" && before === "link" && hasText(read(change), body.value))
    );
  };
}

export async function filterOwnChanges(baseState: BaseState, listed: readonly PathChange[]): Promise<FilteredChanges> {
  const { project, disk, lock, manifest } = baseState;
  const taskFile = taskFileIn(baseState.checkout);
  const changes = listed.filter(({ sparse, path, before }) => !sparse && !(path === taskFile && before === "absent"));
  if (changes.length === 0) return { changes, switched: [], leftBehind: [] };
  const switches = await findSwitches(baseState, changes);
  const distinct = [...new Set(switches.values())];
  const switched = distinct.map((made) => made.lock);

  const paths = new Set(
    distinct.flatMap((made) => [
      manifest.name,
      LOCK_NAME,
      ...made.written.keys(),
      ...made.cached.map(({ path }) => path),
    ]),
  );
  const read = await createContentReader(
    baseState,
    changes.filter(({ path }) => paths.has(path)),
  );
  const switchTests = distinct.map((made) => createSwitchTest(baseState, made, read));

  const linkCopies = [lock, ...switched].map(linkCopiesOf);
  const linkCopiesAt = ({ path, stage, after }: PathChange): FileOutput[] =>
    stage === "working" && after === "file" ? linkCopies.flatMap((files) => files.get(path) ?? []) : [];
  const hasCopies =
    changes.some((change) => linkCopiesAt(change).length > 0) &&
    (await findLinkSupport(project, disk, switched.at(-1) ?? lock, true)) === "copies";
  const isLinkCopy = (change: PathChange): boolean =>
    hasCopies &&
    linkCopiesAt(change).some((file) => isInPlace(disk, file) || hasText(read(change), file.standsFor as string));

  const leftBehind = [...switches].flatMap(([stage, made]) => {
    const changed = new Set(listed.filter((change) => change.stage === stage).map(({ path }) => path));
    return differing(lock, made.lock).filter((path) => made.written.has(path) && !changed.has(path));
  });
  return {
    changes: changes.filter((change) => !isLinkCopy(change) && !switchTests.some((isSwitched) => isSwitched(change))),
    switched,
    leftBehind,
  };
}
