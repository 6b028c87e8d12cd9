/**
 * Which outputs are ours to replace or delete: those whose hash at that place is in the wanted outputs, the lock (or
 * either side of its conflict), the journal, or the lock at `HEAD`, and what git has merged from two such versions.
 * Everything else is someone's text.
 */
import fs from "node:fs";
import { sha256, withLf } from "../../base/hash.js";
import { memoize } from "../../base/memoize.js";
import { append } from "../../base/records.js";
import type { Adoption, Lock, Target } from "../../formats/lock/lock.js";
import { digestOf, findCached } from "./cache.js";
import { foundAt } from "./found.js";
import { indexStateOf } from "./index-state.js";
import { type Disk, type Found, holdsText } from "./inspect.js";
import { readJournalCache } from "./journal.js";
import { CONTEXTS_FOLDER, isOurLinkValue, linkValue } from "./layout.js";
import { hasRegion, type Output, outputKey } from "./output.js";
import { readPrivateLock } from "./private-project.js";
import type { Project } from "./project.js";
import { lockAt } from "./read-lockfile.js";
import { outputsOfTarget, possibleOutputsOf } from "./wanted-outputs.js";

/** What installing a lock would have left on this disk, as far as it can be known without the sources. */
function tracesOf(disk: Disk, lock: Lock): Output[] {
  const caches = [...lock.sources].flatMap(([source, { digest }]) => {
    if (!digest) return [];
    const found = findCached(disk, source);
    return digestOf(source, found) === digest ? found : readJournalCache(disk, lock, source, digest);
  });
  return [...possibleOutputsOf(disk, lock), ...caches];
}

const valueOf = (output: Output): string | undefined =>
  output.kind === "link" ? output.value : output.kind === "file" ? output.standsFor : undefined;

/** Whether git has checked one of our links out as a file that holds its value. */
export function isPlaceholder(disk: Disk, output: Output): boolean {
  if (hasRegion(output) || disk.at(output.path).kind !== "file") return false;
  const text = disk.read(output.path).toString();
  return text === valueOf(output) || isOurLinkValue(text);
}

/** Whether a link leads nowhere, and so holds no text. */
export function isDangling(disk: Disk, path: string): boolean {
  return !fs.existsSync(disk.locate(path));
}

/** Whether what stood at a path before `add` is still, or again, there. Its text is safe elsewhere. */
export function isAdopted(disk: Disk, found: Found, { kind, value }: Adoption): boolean {
  if (kind === "link" && found.kind === "link") return found.value === value;
  // A checkout without links holds one as a file with its value.
  if (kind === "link" || kind === "text") return holdsText(found, { sha256: sha256(withLf(Buffer.from(value))) });
  const kept = disk.at(value);
  if (kept.kind === "link") return found.kind === "link" && found.value === kept.value;
  return kept.kind === "file" && holdsText(found, kept);
}

/** Whether what is in the place of an output is ours. */
export type IsOurs = (output: Output) => Promise<boolean>;

/** Stands for whatever file or link we may have put at a path. */
export const anyOutputAt = (path: string): Output => ({ kind: "file", path, role: "entry", sha256: "" });

function isKnown(disk: Disk, output: Output, known: readonly Output[]): boolean {
  const { path } = output;
  const found = foundAt(disk, output);
  if (found.kind !== "link") {
    return known.some((other) => holdsText(found, other)) || known.some((other) => isPlaceholder(disk, other));
  }
  if (known.some((other) => valueOf(other) === found.value)) return true;
  // A link into another `.contexts/` is ours if its folder was moved, and a nested project's if it leads somewhere.
  const leadsHome =
    found.value.startsWith(`${linkValue(path, CONTEXTS_FOLDER)}/`) || !found.value.includes(`${CONTEXTS_FOLDER}/`);
  return isOurLinkValue(found.value) && (leadsHome || isDangling(disk, path));
}

/** `locks` are those on disk and in the journal. Git is asked only about an output that none of them vouches for. */
export function createOwnership(project: Project, disk: Disk, locks: readonly Lock[]): IsOurs {
  function byKey(knownLocks: readonly Lock[]): Map<string, Output[]> {
    const traces = new Map<string, Output[]>();
    for (const trace of knownLocks.flatMap((lock) => tracesOf(disk, lock))) append(traces, outputKey(trace), trace);
    return traces;
  }
  const atRevision = memoize((revision) => lockAt(project, revision).then((lock) => byKey(lock ? [lock] : [])));
  let near: Map<string, Output[]> | undefined;

  return async (output) => {
    const found = foundAt(disk, output);
    if (found.kind !== "file" && found.kind !== "link") return false;
    // Most are what their own target had, and thousands of other targets need not be indexed for that.
    const { target = "" } = output;
    const ofTarget = locks.flatMap((lock) =>
      lock.targets.has(target) ? outputsOfTarget(lock, target, lock.targets.get(target) as Target, "links") : [],
    );
    const hadIt = ofTarget.some((other) => outputKey(other) === outputKey(output) && holdsText(found, other));
    if (hadIt && !(await indexStateOf(project, disk)).unmerged.has(output.path)) return true;

    // The team's outputs may take the place of private ones.
    near ??= byKey([...locks, readPrivateLock(project) ?? []].flat());
    const known = [output, ...(near.get(outputKey(output)) ?? [])];
    const isUnmerged = found.kind === "file" && (await indexStateOf(project, disk)).unmerged.has(output.path);
    if (!isUnmerged && isKnown(disk, output, known)) return true;

    // A folder that was copied has another target's text.
    const isNew = output.target !== undefined && ofTarget.length === 0;
    if (isNew && locks.some(({ targets }) => [...targets.values()].some((other) => holdsText(found, other)))) {
      return true;
    }

    const knownAt = async (revision: string): Promise<Output[]> => [
      ...known,
      ...((await atRevision(revision)).get(outputKey(output)) ?? []),
    ];
    const atHead = await knownAt("HEAD");
    if (!isUnmerged && isKnown(disk, output, atHead)) return true;
    // Where we never had anything, there is nothing of ours that git could have merged.
    if (found.kind === "link" || atHead.every(({ sha256: hash }) => hash === "")) return false;
    const { isMergeOfKnown } = await import("./merged.js");
    return isMergeOfKnown(project, disk, { output, isUnmerged, knownAt });
  };
}
