/** The files of a commit, under absolute paths, as a command that runs in it would find them. */
import { posix } from "node:path";
import picomatch from "picomatch";
import { chainTo } from "../../base/paths.js";
import type { Change } from "../../contract/check/changes.js";

export interface Entry extends Pick<Change, "link"> {
  readonly isExecutable: boolean;
  read(): Promise<string>;
}

export interface Files {
  readonly entries: ReadonlyMap<string, Entry>;
  readonly folders: ReadonlySet<string>;
}

const MOST_LINKS = 40;

const placesTo = (path: string): string[] => chainTo(path.slice(1) || ".").map((place) => posix.join("/", place));

export function filesOf(entries: ReadonlyMap<string, Entry>): Files {
  const parents = new Set([...entries.keys()].map((path) => posix.dirname(path)));
  return { entries, folders: new Set([...parents].flatMap(placesTo)) };
}

/** Where a path really is, and the links on the way there. */
export function follow({ entries }: Files, start: string): { path: string; links: string[] } {
  const links: string[] = [];
  let path = start;
  while (links.length < MOST_LINKS) {
    const place = placesTo(path).find((one) => entries.get(one)?.link !== undefined);
    if (place === undefined) break;
    links.push(place);
    path = posix.resolve(posix.dirname(place), entries.get(place)?.link ?? "", `.${path.slice(place.length)}`);
  }
  return { path, links };
}

/** The path itself, or what it matches if it is a glob. */
export function expandGlob({ entries, folders }: Files, path: string): string[] {
  if (!/[*?{]/.test(path)) return [path];
  const matches = picomatch(path);
  return [...entries.keys(), ...folders].filter((one) => matches(one));
}
