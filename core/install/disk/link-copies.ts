/** What stands in for the link to a skill in a checkout that cannot hold links. */
import { sha256 } from "../../base/hash.js";
import { pathFault } from "../../base/paths.js";
import type { LockedItem } from "../../formats/lock/items.js";
import type { Lock } from "../../formats/lock/lock.js";
import { type Disk, entriesAt, modeAt } from "./inspect.js";
import { filesIn, realPathIn } from "./item-outputs.js";
import type { FileOutput, LinkOutput, Output } from "./output.js";

/** The lock has no hashes of the project's own skill, so its copy lists them in this file. */
const SUMS = ".contexts.sums";

function fileOf({ path, item }: LinkOutput, file: string, hash: string): FileOutput {
  return { kind: "file", role: "item", path: `${path}/${file}`, sha256: hash, item, folder: path };
}

export function wantedCopyOf(disk: Disk, { items, aliases }: Lock, link: LinkOutput): Output[] {
  const item = items.get(link.item as string) as LockedItem;
  if (item.files) return filesIn(link.path, link.item as string, item);
  const folder = realPathIn(aliases, item.folder as string);
  const paths = entriesAt(disk, folder).filter((path) => disk.at(path).kind === "file");
  const files = paths.sort().map((path) => {
    const text = disk.read(path);
    const executable = ((modeAt(disk, path) ?? 0) & 0o100) !== 0;
    return { ...fileOf(link, path.slice(folder.length + 1), sha256(text)), text, executable };
  });
  const text = files.map((file) => `${file.sha256}  ${file.path.slice(link.path.length + 1)}\n`).join("");
  return [...files, { ...fileOf(link, SUMS, sha256(text)), text }];
}

/** What an earlier run wrote for the link, if a folder is in its place. */
export function formerCopyOf(disk: Disk, { items }: Lock, link: LinkOutput): Output[] {
  if (disk.at(link.path, "link").kind !== "other") return [];
  const item = items.get(link.item as string) as LockedItem;
  if (item.files) return filesIn(link.path, link.item as string, item);
  const sums = disk.at(`${link.path}/${SUMS}`);
  if (sums.kind !== "file") return [];
  const text = disk.read(`${link.path}/${SUMS}`).toString();
  const files = [...text.matchAll(/^(\w{64}) {2}(.+)$/gm)].flatMap(([, hash = "", file = ""]) =>
    pathFault(file) ? [] : fileOf(link, file, hash),
  );
  return [...files, fileOf(link, SUMS, sums.sha256)];
}
