/**
 * A new `.contexts.md` that no link leads to yet is read by nobody, so it is written in place, which takes half as
 * long as staging it. The stage lists these files first, so that one which a killed run left half written is removed.
 */
import fs from "node:fs";
import { joinPath, nameOf, pathFault } from "../../base/paths.js";
import { type Lock, RENDERED_NAME } from "../../formats/lock/lock.js";
import type { Change } from "./changes.js";
import { type Disk, inspect } from "./inspect.js";
import { STAGE } from "./layout.js";
import type { Output } from "./output.js";

const LIST = `${STAGE}/unlinked`;

/** The first link to a target's rendered file, if none of its links is there yet. */
export function firstLinkTo(disk: Disk, { targets }: Lock, { target = "" }: Output): string | undefined {
  const locked = targets.get(target);
  if (!locked || locked.outputs || disk.folder(target) !== "present") return undefined;
  const links = locked.linkAs.map((name) => joinPath(target, name));
  return links.every((link) => disk.at(link).kind === "absent") ? links[0] : undefined;
}

export function listUnlinked(root: string, changes: readonly Change[]): void {
  const lines = changes.flatMap(({ path, firstLink }) => (firstLink ? `${path}\t${firstLink}\n` : []));
  if (lines.length > 0) fs.writeFileSync(`${root}/${LIST}`, lines.join(""));
}

/** A file that has got its link is whole, and may have been edited since. */
export function removeUnlinked(root: string): void {
  const disk = inspect(root);
  if (disk.at(LIST).kind !== "file") return;
  for (const line of disk.read(LIST).toString().split("\n").slice(0, -1)) {
    const [path = "", link = ""] = line.split("\t");
    const isListed = nameOf(path) === RENDERED_NAME && !pathFault(path) && !pathFault(link);
    if (isListed && disk.at(path).kind === "file" && disk.at(link).kind === "absent") fs.unlinkSync(`${root}/${path}`);
  }
}
