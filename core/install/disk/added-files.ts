/** Files that someone has put into the folder of an installed item, or taken out of it. */
import { getOwn } from "../../base/records.js";
import type { Lock } from "../../formats/lock/lock.js";
import type { Disk } from "./inspect.js";
import type { FileOutput, Output } from "./output.js";
import { outputsOf } from "./wanted-outputs.js";

/** What programs leave behind, and the edits that we have set aside. */
const LEFT_BY_PROGRAMS = /^(?:\.git|node_modules|__pycache__|\.venv|\.DS_Store)$|\.bak(?:\.\d+)?$/;

function filesBelow(disk: Disk, folder: string): string[] {
  return disk.list(folder).flatMap((entry) => {
    if (LEFT_BY_PROGRAMS.test(entry.name)) return [];
    const path = `${folder}/${entry.name}`;
    return entry.isDirectory() ? filesBelow(disk, path) : entry.isFile() ? path : [];
  });
}

export interface AddedFile extends FileOutput {
  readonly item: string;
  readonly folder: string;
}

/** Where the whole folder is gone, the item is missing, and was not edited. */
export function wasDeleted(disk: Disk, output: Output): boolean {
  const folder = output.kind === "file" && output.folder;
  return Boolean(folder && disk.folder(folder) === "present" && disk.at(output.path).kind === "absent");
}

/** They are not ours, so no comparison with the lock finds them. */
export function findAddedFiles(disk: Disk, lock: Lock): AddedFile[] {
  const folders = new Map<string, string>();
  for (const output of outputsOf(lock, "links")) {
    if (output.kind === "file" && output.folder && output.item?.startsWith("skill:")) {
      folders.set(output.folder, output.item);
    }
  }
  return [...folders].flatMap(([folder, item]) =>
    filesBelow(disk, folder)
      .filter((path) => !getOwn(lock.items.get(item)?.files, path.slice(folder.length + 1)))
      .map((path): AddedFile => ({ kind: "file", role: "item", path, sha256: "", item, folder })),
  );
}
