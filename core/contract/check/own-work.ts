/** Sets aside the changes that are the work of `contexts` itself: TASK.md, stand-ins for links, and a switch of profile. */
import { sha256, withLf } from "../../base/hash.js";
import { holdsText } from "../../disk/inspect.js";
import { cachedPath } from "../../disk/layout.js";
import { findLinkSupport } from "../../disk/link-support.js";
import type { Output } from "../../disk/output.js";
import { outputsOf } from "../../disk/outputs.js";
import { readBlobsById } from "../../git/objects.js";
import { taskFileIn } from "../../git/task-file.js";
import { LOCK_NAME, type Lock } from "../../lock/lock.js";
import type { Change, Stage } from "./changes.js";
import type { Switch } from "./profile-switch.js";
import type { Terms } from "./terms.js";

export interface Sifted {
  /** The changes that are left to judge. */
  readonly changes: readonly Change[];
  /** The locks of the switches of profile. */
  readonly switched: readonly Lock[];
  /** The files that a switch should have changed too. */
  readonly leftBehind: readonly string[];
}

type Known = Pick<Output, "sha256" | "lfSha256"> & { readonly value?: string };
type Files = ReadonlyMap<string, Known>;
type Read = (change: Change) => Buffer | undefined;

const filesOf = (lock: Lock): Files => new Map(outputsOf(lock, "links").map((file) => [file.path, file]));
const plainHash = (text: string): string => sha256(withLf(Buffer.from(text)));

async function readerOf({ checkout, disk }: Terms, changes: readonly Change[]): Promise<Read> {
  const blobs = await readBlobsById(
    checkout,
    changes.flatMap(({ id, after }) => (id && after === "file" ? { id } : [])),
  );
  return ({ path, id, after, stage }) => {
    if (after !== "file") return undefined;
    if (stage !== "working") return blobs.get(id ?? "") as Buffer | undefined;
    return disk.at(path).kind === "file" ? disk.read(path) : undefined;
  };
}

/** The switches that some stage holds both the manifest and the lock of. */
async function findSwitches(terms: Terms, changes: readonly Change[]): Promise<Map<Stage, Switch>> {
  const found = new Map<Stage, Switch>();
  const records = changes.filter(({ path }) => path === terms.manifest.name || path === LOCK_NAME);
  const read = await readerOf(terms, records);
  for (const stage of new Set(records.map((change) => change.stage))) {
    const [text, lockText] = [terms.manifest.name, LOCK_NAME].map((name) => {
      const change = records.find((record) => record.stage === stage && record.path === name);
      const bytes = change && read(change);
      return bytes && withLf(bytes).toString();
    });
    if (text === undefined || lockText === undefined) continue;
    const made =
      [...found.values()].find((other) => other.manifestText === text && other.lockText === lockText) ??
      (await (await import("./profile-switch.js")).switchTo(terms, text, lockText));
    if (made?.lockText === lockText) found.set(stage, made);
  }
  return found;
}

/** The paths at which two sets of files differ. */
function differing(before: Files, after: Files): string[] {
  const keyOf = (files: Files, path: string): string | undefined => files.get(path)?.value ?? files.get(path)?.sha256;
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) => keyOf(before, path) !== keyOf(after, path));
}

export async function siftOwnWork(terms: Terms, listed: readonly Change[]): Promise<Sifted> {
  const { project, disk, lock, manifest } = terms;
  const taskFile = taskFileIn(terms.checkout);
  const changes = listed.filter(({ sparse, path, before }) => !sparse && !(path === taskFile && before === "absent"));
  if (changes.length === 0) return { changes, switched: [], leftBehind: [] };
  const base = filesOf(lock);
  const switches = await findSwitches(terms, changes);
  const switched = [...new Set(switches.values())];
  const outcomes = switched.map(
    (made): Files =>
      new Map<string, Known>([
        ...filesOf(made.lock),
        [manifest.name, { sha256: plainHash(made.manifestText) }],
        [LOCK_NAME, { sha256: plainHash(made.lockText) }],
        ...made.cached.map((file) => [file.path, file] as const),
      ]),
  );
  const ours = changes.filter(({ path }) => [base, ...outcomes].some((files) => files.has(path)));
  const read = await readerOf(terms, outcomes.length > 0 ? ours : []);
  const mayStandIn = ({ stage, after }: Change): boolean => stage === "working" && after === "file";
  const hasCopies =
    ours.some(mayStandIn) && (await findLinkSupport(project, disk, switched.at(-1)?.lock ?? lock, true)) === "copies";

  function isStandIn(change: Change, files: Files): boolean {
    const file = files.get(change.path);
    if (!hasCopies || !mayStandIn(change) || !file?.value) return false;
    return [file, { sha256: sha256(file.value) }].some((text) => holdsText(disk.at(change.path), text));
  }

  function isSwitched(change: Change, files: Files): boolean {
    const { path, before, after } = change;
    const file = files.get(path);
    const wasCached = [...lock.sources.keys()].some((name) => path.startsWith(cachedPath(name, "")));
    // A switch replaces no file of the user's.
    if (before !== "absent" && !base.has(path) && !wasCached && path !== manifest.name && path !== LOCK_NAME) {
      return false;
    }
    if (!file) return after === "absent" && (base.has(path) || wasCached);
    if (file.value) return change.link === file.value || isStandIn(change, files);
    const bytes = read(change);
    return (
      bytes !== undefined && (sha256(bytes) === file.sha256 || sha256(withLf(bytes)) === (file.lfSha256 ?? file.sha256))
    );
  }

  const leftBehind = [...switches].flatMap(([stage, made]) => {
    const changed = new Set(listed.filter((change) => change.stage === stage).map(({ path }) => path));
    return differing(base, filesOf(made.lock)).filter((path) => !changed.has(path));
  });
  return {
    changes: changes.filter(
      (change) => !isStandIn(change, base) && !outcomes.some((files) => isSwitched(change, files)),
    ),
    switched: switched.map((made) => made.lock),
    leftBehind,
  };
}
