/** The disk as it was before the work: each changed file reads as the base has it. */
import { chainTo, isWithin, joinPath, leadsOut, nameOf, parentOf } from "../../base/paths.js";
import { getOrAdd } from "../../base/records.js";
import { type Disk, describeContent, type Entry, type Found } from "../../install/disk/inspect.js";
import { CONTEXTS_FOLDER } from "../../install/disk/layout.js";
import { type BaseState, readPathsAt } from "./base-state.js";
import { changesSince, type PathChange } from "./changes.js";

/** By folder and name, the entries that lead to the base's side of the changes. */
function formerEntries(changes: readonly PathChange[]): Map<string, Map<string, Entry>> {
  const folders = new Map<string, Map<string, Entry>>();
  for (const { path, before } of changes.filter((change) => change.before !== "absent")) {
    for (const step of chainTo(path).filter((one) => one !== ".")) {
      const isFolder = step !== path || before === "repository";
      getOrAdd(folders, parentOf(step), () => new Map()).set(nameOf(step), {
        name: nameOf(step),
        isDirectory: () => isFolder,
        isFile: () => !isFolder && before !== "link",
        isSymbolicLink: () => !isFolder && before === "link",
      });
    }
  }
  return folders;
}

/** Any folder but `folders` and those above them was made afterwards. */
export async function diskAtBase({ checkout, commit, disk }: BaseState, folders: Iterable<string>): Promise<Disk> {
  const changes = (await changesSince(checkout, commit)).filter(({ sparse, path }) => !sparse && !leadsOut(path));
  const kinds = new Map(changes.map(({ path, before }) => [path, before]));
  const files = changes.flatMap(({ path, before }) => (before === "absent" || before === "repository" ? [] : path));
  const blobs = await readPathsAt(checkout, commit, files);
  const known = new Set([...folders].flatMap(chainTo));
  const former = formerEntries(changes);

  function list(folder: string): Entry[] {
    const restored = former.get(folder) ?? new Map<string, Entry>();
    const kept = disk.list(folder).filter(({ name }) => !restored.has(name) && !kinds.has(joinPath(folder, name)));
    return [...kept, ...restored.values()];
  }

  function at(path: string): Found {
    const blob = blobs.get(path);
    if (!blob) return kinds.get(path) === "absent" ? { kind: "absent" } : disk.at(path);
    return kinds.get(path) === "link" ? { kind: "link", value: blob.toString() } : describeContent(blob);
  }
  return {
    root: disk.root,
    locate: (path) => disk.locate(path),
    at,
    read: (path) => blobs.get(path) ?? disk.read(path),
    folder: (path) =>
      former.has(path) ? "present" : known.has(path) || isWithin(CONTEXTS_FOLDER, path) ? disk.folder(path) : "absent",
    list,
  };
}
