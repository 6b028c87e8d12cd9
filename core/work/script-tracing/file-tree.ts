/** The files of a commit, under absolute paths, as a command that runs in it would find them. */
import { posix } from "node:path";
import picomatch from "picomatch";
import { chainTo } from "../../base/paths.js";
import type { PathChange } from "../../contracts/check/changes.js";

export interface FileTreeEntry extends Pick<PathChange, "link"> {
  readonly isExecutable: boolean;
  read(): Promise<string>;
}

export interface FileTree {
  readonly entries: ReadonlyMap<string, FileTreeEntry>;
  readonly folders: ReadonlySet<string>;
}

const MOST_LINKS = 40;

const pathsTo = (path: string): string[] => chainTo(path.slice(1) || ".").map((place) => posix.join("/", place));

export function fileTreeOf(entries: ReadonlyMap<string, FileTreeEntry>): FileTree {
  const parents = new Set([...entries.keys()].map((path) => posix.dirname(path)));
  return { entries, folders: new Set([...parents].flatMap(pathsTo)) };
}

/** Where a path really is, and the links on the way there. */
export function resolveLinks({ entries }: FileTree, start: string): { path: string; links: string[] } {
  const links: string[] = [];
  let path = start;
  while (links.length < MOST_LINKS) {
    const place = pathsTo(path).find((one) => entries.get(one)?.link !== undefined);
    if (place === undefined) break;
    links.push(place);
    path = posix.resolve(posix.dirname(place), entries.get(place)?.link ?? "", `.${path.slice(place.length)}`);
  }
  return { path, links };
}

/** The path itself, or what it matches if it is a glob. */
export function expandGlob({ entries, folders }: FileTree, path: string): string[] {
  if (!/[*?{]/.test(path)) return [path];
  const matches = picomatch(path);
  return [...entries.keys(), ...folders].filter((one) => matches(one));
}
