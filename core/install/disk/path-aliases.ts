/** The files that a write to one path may land on. */
import path from "node:path";
import { ifPossible, leadsTo, statOf, unfolded } from "../../base/files.js";
import { isInside, pathBetween, upwardsFrom } from "../../base/paths.js";
import type { Project } from "./project.js";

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
  return [...new Set([asNamed(root, folded), entry, leadsTo(folded), leadsTo(unfolded(cwd, typed))])];
}

/** Where a link with this value leads, from the project's root. A folder's path ends in `/`. */
export function destinationOf(root: string, link: string, value: string): string {
  const named = path.join(root, link);
  // A link that goes round leads nowhere but to itself.
  const absolute = ifPossible(() => leadsTo(unfolded(path.dirname(named), value))) ?? named;
  const destination = pathBetween(root, absolute);
  return destination !== "." && statOf(absolute)?.isDirectory() ? `${destination}/` : destination;
}
