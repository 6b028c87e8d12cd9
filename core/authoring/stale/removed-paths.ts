/** When a file or folder was last removed, and where it is today if it was renamed. */
import { isWithin, nameOf, parentOf } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { findUncommittedMoves } from "../verify/renames.js";
import type { Removal, Repo } from "./suspect.js";

/** From each file that left its path to its new one, if it has one. */
type Moves = ReadonlyMap<string, string | undefined>;

export interface RemovedPaths {
  /** The removed paths that have this last segment, the latest removal first. */
  named(name: string): readonly string[];
  removalOf(path: string): Removal;
  /** Where each of these removed paths is today, if it was renamed. */
  followRenames(paths: readonly string[], exists: (path: string) => boolean): Promise<Moves>;
}

const UNCOMMITTED = "";
const MOST_RENAMES = 5;

/** A folder was renamed if most of its files went to one other, each under the name that it had. */
function destinationOf(path: string, moves: Moves): string | undefined {
  if (moves.has(path)) return moves.get(path);
  const left = [...moves].filter(([from]) => isWithin(path, from));
  const votes = new Map<string, string[]>();
  for (const [from, to] of left) {
    const below = from.slice(path.length);
    if (to?.endsWith(below)) append(votes, to.slice(0, -below.length), from);
  }
  return [...votes].find(([, files]) => files.length > left.length / 2)?.[0];
}

export async function findRemovedPaths({ checkout, history, snapshot }: Repo): Promise<RemovedPaths> {
  // Finding renames reads file contents, so it is left to the few commits that turn out to matter.
  const [atHead, commits] = await Promise.all([
    history.filesAtHead(),
    history.log(["--name-status", "--no-renames", "--diff-filter=D"]),
  ]);
  const uncommitted = atHead.flatMap((path) => (snapshot.has(path) ? [] : { path }));
  const lastCommit = new Map<string, string>();
  const byName = new Map<string, string[]>();
  for (const { id, touches } of [{ id: UNCOMMITTED, touches: uncommitted }, ...commits]) {
    for (const touch of touches) {
      for (let path = touch.path; !lastCommit.has(path); path = parentOf(path)) {
        lastCommit.set(path, id);
        append(byName, nameOf(path), path);
      }
    }
  }

  const moves = new Map<string, Moves>();
  async function loadMoves(paths: readonly string[]): Promise<void> {
    const ids = new Set(paths.flatMap((path) => lastCommit.get(path) ?? []).filter((id) => !moves.has(id)));
    if (ids.delete(UNCOMMITTED) && checkout) moves.set(UNCOMMITTED, await findUncommittedMoves(checkout));
    for (const { id, touches } of await history.log(
      ["--name-status", "--find-renames", "-l200", "--diff-filter=DR"],
      [...ids],
    )) {
      moves.set(id, new Map(touches.map(({ path, from }) => [from ?? path, from && path])));
    }
  }

  async function followRenames(paths: readonly string[], exists: (path: string) => boolean): Promise<Moves> {
    const today = new Map<string, string | undefined>(paths.map((path) => [path, path]));
    for (let round = 0; round < MOST_RENAMES; round++) {
      const lost = [...today].filter((entry): entry is [string, string] => entry[1] !== undefined && !exists(entry[1]));
      await loadMoves(lost.map(([, path]) => path));
      for (const [from, path] of lost) {
        const id = lastCommit.get(path);
        const found = id === undefined ? undefined : moves.get(id);
        today.set(from, found && destinationOf(path, found));
      }
    }
    return new Map([...today].filter(([, to]) => to !== undefined && exists(to)));
  }
  return {
    named: (name) => byName.get(name) ?? [],
    removalOf: (from) => ({ commit: lastCommit.get(from) || undefined, from }),
    followRenames,
  };
}
