/** The disk as it was before the work: each changed file reads as the base has it. */
import { chainTo, isWithin, joinPath, leadsOut } from "../../base/paths.js";
import { type Disk, describeContent, type Found } from "../../disk/inspect.js";
import { HOME } from "../../disk/layout.js";
import { changesSince } from "./changes.js";
import { readBase } from "./contents.js";
import type { Terms } from "./terms.js";

/** Any folder but `folders` and those above them was made afterwards. */
export async function pastDisk(terms: Terms, folders: Iterable<string>): Promise<Disk> {
  const { checkout, commit, disk } = terms;
  const changes = (await changesSince(checkout, commit)).filter(({ sparse, path }) => !sparse && !leadsOut(path));
  const kinds = new Map(changes.map(({ path, before }) => [path, before]));
  const blobs = await readBase(
    terms,
    changes.flatMap(({ path, before }) => (before === "absent" || before === "repository" ? [] : path)),
  );
  const known = new Set([...folders].flatMap(chainTo));

  function at(path: string): Found {
    const blob = blobs.get(path);
    if (!blob) return kinds.get(path) === "absent" ? { kind: "absent" } : disk.at(path);
    return kinds.get(path) === "link" ? { kind: "link", value: blob.toString() } : describeContent(blob);
  }
  return {
    root: disk.root,
    at,
    read: (path) => blobs.get(path) ?? disk.read(path),
    folder: (path) => (known.has(path) || isWithin(HOME, path) ? disk.folder(path) : "absent"),
    list: (folder) => disk.list(folder).filter(({ name }) => kinds.get(joinPath(folder, name)) !== "absent"),
  };
}
