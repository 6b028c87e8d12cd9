/** The files that a write to one path may land on. */
import fs from "node:fs";
import path from "node:path";
import { errnoOf } from "../../base/error.js";
import { ifPossible, statOf } from "../../base/files.js";
import { isInside, pathBetween, upwardsFrom } from "../../base/paths.js";
import type { Project } from "./project.js";

/** Without `path.join`, which would fold `link/..` before the link is followed. */
const from = (folder: string, file: string): string => (path.isAbsolute(file) ? file : folder + path.sep + file);

/** `realpath` for a file that need not exist yet, nor the destination of a link to it. */
function leadsTo(absolute: string): string {
  try {
    return fs.realpathSync.native(absolute);
  } catch (error) {
    if (!["ENOENT", "ENOTDIR"].includes(errnoOf(error) ?? "") || path.dirname(absolute) === absolute) throw error;
  }
  const folder = leadsTo(path.dirname(absolute));
  const file = path.join(folder, path.basename(absolute));
  return statOf(file)?.isSymbolicLink() ? leadsTo(from(folder, fs.readlinkSync(file))) : file;
}

/** The project itself may be reached through a link, as `/tmp` is on macOS. Links inside it are left as they are. */
function asNamed(root: string, absolute: string): string {
  if (isInside(root, absolute)) return absolute;
  const linkToRoot = [...upwardsFrom(absolute)].findLast((above) => isInside(root, leadsTo(above)));
  return linkToRoot ? path.join(leadsTo(linkToRoot), path.relative(linkToRoot, absolute)) : absolute;
}

/**
 * Absolute and distinct: the path as it is named, its entry in its real folder, and where it leads. Some tools fold
 * `..` before they follow links and others after, so both readings count.
 */
export function pathAliasesOf({ root, cwd }: Project, typed: string): string[] {
  const folded = path.resolve(cwd, typed);
  const entry = path.join(leadsTo(path.dirname(folded)), path.basename(folded));
  return [...new Set([asNamed(root, folded), entry, leadsTo(folded), leadsTo(from(cwd, typed))])];
}

/** Where a link with this value leads, from the project's root. A folder's path ends in `/`. */
export function destinationOf(root: string, link: string, value: string): string {
  const named = path.join(root, link);
  // A link that goes round leads nowhere but to itself.
  const absolute = ifPossible(() => leadsTo(from(path.dirname(named), value))) ?? named;
  const destination = pathBetween(root, absolute);
  return destination !== "." && statOf(absolute)?.isDirectory() ? `${destination}/` : destination;
}
