/** Folders that are known from paths alone, for placing text where the disk has no say. */
import type fs from "node:fs";
import { chainTo, nameOf, parentOf } from "../base/paths.js";
import { append } from "../base/records.js";
import type { Disk } from "../install/disk/inspect.js";

/** These folders and all that enclose them. */
export function withEnclosing(folders: Iterable<string>): Set<string> {
  return new Set([".", ...folders].flatMap(chainTo));
}

export function foldersOf(files: readonly string[]): Set<string> {
  return withEnclosing(new Set(files.map(parentOf)));
}

/** A disk that has these folders and no files. */
export function diskOfFolders(folders: ReadonlySet<string>): Disk {
  const entries = new Map<string, fs.Dirent[]>();
  for (const folder of folders) {
    append(entries, parentOf(folder), { name: nameOf(folder), isDirectory: () => true } as fs.Dirent);
  }
  return {
    root: ".",
    locate: (path) => path,
    at: () => ({ kind: "absent" }),
    folder: (path) => (folders.has(path) ? "present" : "absent"),
    read: () => Buffer.alloc(0),
    list: (folder) => entries.get(folder) ?? [],
  };
}
