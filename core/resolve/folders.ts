/** Which folders of the project a mapping's key names. */
import { LIMITS } from "../base/limits.js";
import { chainTo, compareText, depthOf, joinPath, normalizePath, relativePath } from "../base/paths.js";
import { own } from "../base/records.js";
import type { Disk } from "../disk/inspect.js";
import type { Checkout } from "../git/checkout.js";
import { findIgnored } from "../git/ignored.js";
import type { SourceRequest } from "../lock/lock.js";

export interface Ground {
  readonly disk: Disk;
  readonly checkout: Checkout | undefined;
  /** Folders that the lock or the user has already chosen, which git need not be asked about. */
  readonly isChosen: (folder: string) => boolean;
}

/** Brackets and parentheses are plain text, as in `app/(shop)/[id]`. */
export function isGlob(pattern: string): boolean {
  return /[*?]|\{.*,.*\}/.test(pattern);
}

/** Escapes what is syntax to picomatch, but not in our globs. */
export function forPicomatch(glob: string): string {
  return glob.replaceAll(/[()[\]!+@|]/g, "\\$&");
}

/** An entry of a node's `paths:`, in which a leading `/` is the project's root. */
export function fromNodePath(written: string): string {
  return normalizePath(written.replace(/^\//, ""));
}

export function isDotFolder(pattern: string): boolean {
  return pattern !== "." && /(?:^|\/)\./.test(pattern);
}

/** `src/**` and `src/**\/*.ts` both mean the folder `src`: text there reaches all that lies below it. */
export function folderPattern(pattern: string): string {
  if (!pattern.includes("*")) return pattern;
  return pattern.replace(/(?:^|\/)[^/]*\*[^/]*\.[^/]+$/, "").replace(/(?:(?:^|\/)\*\*(?:\/\*)?)+$/, "") || ".";
}

export function remapFolder(remap: SourceRequest["remap"], folder: string): string {
  const from = remap && chainTo(folder).findLast((above) => own(remap, above) !== undefined);
  return from ? joinPath(own(remap, from) ?? from, relativePath(from, folder)) : folder;
}

/** Dot folders, packages, and names that no path of ours may hold. */
const NEVER_MATCHED = /^(?:\.|node_modules$)|[\p{Cc}\\]/u;

function subfolderNames(disk: Disk, folder: string): string[] {
  if (depthOf(folder) >= LIMITS.folderDepth) return [];
  return disk
    .list(folder)
    .flatMap((entry) => (entry.isDirectory() && !NEVER_MATCHED.test(entry.name) ? entry.name : []));
}

export function withAllBelow(disk: Disk, folder: string): string[] {
  return [folder, ...subfolderNames(disk, folder).flatMap((name) => withAllBelow(disk, joinPath(folder, name)))];
}

async function expandGlob(disk: Disk, pattern: string): Promise<string[]> {
  const { default: picomatch } = await import("picomatch");
  let folders = ["."];
  for (const segment of pattern.split("/")) {
    const matches = isGlob(segment) && picomatch(forPicomatch(segment));
    const step = (folder: string): string[] => {
      if (segment === "**") return withAllBelow(disk, folder);
      const names = matches ? subfolderNames(disk, folder).filter((name) => matches(name)) : [segment];
      return names.map((name) => joinPath(folder, name));
    };
    folders = [...new Set(folders.flatMap(step))];
  }
  return folders.sort(compareText);
}

/**
 * For each pattern, the folders that exist. Build output and other repos are left out unless chosen, since they differ
 * from one clone to the next.
 */
export async function matchFolders(
  { disk, checkout, isChosen }: Ground,
  patterns: Iterable<string>,
): Promise<Map<string, string[]>> {
  const matches = new Map<string, string[]>();
  for (const pattern of patterns) {
    const folders = isGlob(pattern) ? await expandGlob(disk, pattern) : [pattern];
    matches.set(
      pattern,
      folders.filter((folder) => disk.folder(folder) === "present"),
    );
  }
  const unknown = [...new Set([...matches.values()].flat())].filter((folder) => folder !== "." && !isChosen(folder));
  if (!checkout || unknown.length === 0) return matches;

  const ignored = await findIgnored(
    checkout,
    unknown.map((folder) => `${folder}/`),
  );
  const inOtherRepo = (folder: string): boolean =>
    chainTo(folder).some((above) => above !== "." && disk.at(`${above}/.git`).kind !== "absent");
  const foreign = new Set(unknown.filter((folder) => ignored.has(`${folder}/`) || inOtherRepo(folder)));
  for (const [pattern, folders] of matches) {
    matches.set(
      pattern,
      folders.filter((folder) => !foreign.has(folder)),
    );
  }
  return matches;
}
