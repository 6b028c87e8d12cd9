import { ContextsError } from "../../base/error.js";
import { decodeText } from "../../base/text.js";
import { GITHUB_LOCATIONS } from "../../formats/codeowners/file.js";
import type { Disk } from "../../install/disk/inspect.js";
import { openFolder } from "../../sources/folder.js";
import { findSparseFiles } from "../../sources/sparse.js";

/** `disk` is at the top of the repo. The text is empty if there is no file yet. */
export async function readCodeowners(disk: Disk): Promise<{ path: string; text: string }> {
  const sparse = await findSparseFiles(disk.root);
  const path = GITHUB_LOCATIONS.find(
    (location) => sparse.has(location) || ["file", "link"].includes(disk.at(location).kind),
  );
  if (!path) return { path: GITHUB_LOCATIONS[0], text: "" };
  if (sparse.get(path)?.isLink === false) {
    const snapshot = await openFolder(disk.root);
    await snapshot.load([path]);
    return { path, text: decodeText(path, snapshot.read(path)) };
  }
  if (disk.at(path).kind === "file") return { path, text: decodeText(path, disk.read(path)) };
  throw new ContextsError("unsafe-path", `\`${path}\` is a symlink`, { hint: "put the file itself there" });
}
