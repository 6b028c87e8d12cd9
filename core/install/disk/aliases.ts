/** Where the project keeps what a tool reads at another path, as when `.claude/skills` is a link to `.agents/skills`. */
import fs from "node:fs";
import { ContextsError, unlessInvalid } from "../../base/error.js";
import { chainTo, parentOf } from "../../base/paths.js";
import { getOwn, sameData, sortedRecord } from "../../base/records.js";
import type { LockedItems } from "../../formats/lock/items.js";
import type { Lock } from "../../formats/lock/lock.js";
import { projectPathFault } from "../../formats/manifest/names.js";
import { OTHER_NAMES } from "../../tools/items/paths.js";
import type { Disk } from "./inspect.js";
import { destinationOf } from "./path-aliases.js";

/** A checkout without links holds one as a file with its value, which only an earlier lock tells from another file. */
function linkValueAt(disk: Disk, path: string, wasLink: boolean): string | undefined {
  const found = disk.at(path);
  if (found.kind === "link") return found.value;
  const text = wasLink && found.kind === "file" ? disk.read(path).toString() : "";
  return /^[^\s{[#]+$/.test(text) ? text : undefined;
}

function linksOnTheWay(disk: Disk, way: string, history: readonly Lock[]): [string, string][] {
  const links: [string, string][] = [];
  let real = ".";
  for (const step of chainTo(way).slice(1)) {
    real = real === "." ? step : real + step.slice(step.lastIndexOf("/"));
    const other = getOwn(OTHER_NAMES, real);
    const hasOtherName = other !== undefined && disk.at(real).kind === "absent" && disk.at(other).kind !== "absent";
    if (hasOtherName) real = other;
    const wasLink = history.some(({ aliases }) => getOwn(aliases, step));
    const value = linkValueAt(disk, real, wasLink);
    if (value !== undefined) real = destinationOf(disk.root, real, value).replace(/\/$/, "");
    else if (!hasOtherName) continue;
    if (real === "." || projectPathFault(real)) {
      throw new ContextsError("unsafe-path", `\`${step}\` is a symlink that leaves the project's files`, {
        hint: "put a real folder or file there, or take that tool out of `tools`",
      });
    }
    links.push([step, real]);
  }
  return links;
}

/** The links to a skill of the project, and the copies of it, that the project made itself. They stay its own. */
function ownSkillLinks(disk: Disk, items: LockedItems, history: readonly Lock[]): [string, string][] {
  return [...items].flatMap(([id, { inProject, folder = ".", links = [] }]) => {
    const wasOurs = (link: string): boolean =>
      history.some((lock) => lock.items.get(id)?.links?.includes(link) && !getOwn(lock.aliases, link));
    const isOwn = (link: string): boolean =>
      !wasOurs(link) && disk.at(link).kind !== "barred" && fs.existsSync(`${disk.root}/${link}`);
    return inProject ? links.filter(isOwn).map((link): [string, string] => [link, folder]) : [];
  });
}

/** `history` has the locks whose outputs may be on disk. */
export function findAliases(disk: Disk, items: LockedItems, history: readonly Lock[]): Lock["aliases"] {
  const ways = new Set(
    [...items.values()].flatMap(({ folder, links = [], outputs = [] }) => [
      ...[folder ?? [], links].flat().map(parentOf),
      ...outputs.map(({ path, keys, mark }) => (keys || mark ? path : parentOf(path))),
    ]),
  );
  const links = [...ways].flatMap((way) => linksOnTheWay(disk, way, history));
  return sortedRecord(new Map([...links, ...ownSkillLinks(disk, items, history)]));
}

/** The lock with this checkout's aliases, since a link may have been made after it was written, or by one person. */
export function withCurrentAliases(disk: Disk, lock: Lock): Lock {
  if (lock.items.size === 0) return lock;
  const aliases = unlessInvalid(() => findAliases(disk, lock.items, [lock]));
  return sameData(aliases, lock.aliases) ? lock : { ...lock, aliases };
}
