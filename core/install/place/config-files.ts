/** Finds and reads the config files of a project's other tools. */
import { ifPossible } from "../../base/files.js";
import { memoizeOn } from "../../base/memoize.js";
import { nameOf, parentOf } from "../../base/paths.js";
import { withoutBom } from "../../base/text.js";
import type { Disk, Entry } from "../disk/inspect.js";

/** A folder's entries by name. Each folder is listed once, so to look for many names costs no more than for one. */
export const entriesIn = memoizeOn(
  (disk: Disk, folder): ReadonlyMap<string, Entry> =>
    new Map(ifPossible(() => disk.list(folder))?.map((entry) => [entry.name, entry])),
);

/** Empty unless the path is a regular file that can be read. */
export const configText = memoizeOn((disk: Disk, path): string => {
  const isFile = entriesIn(disk, parentOf(path)).get(nameOf(path))?.isFile();
  return (isFile && ifPossible(() => withoutBom(disk.read(path).toString()))) || "";
});
