/** A tool that starts in a folder, and the files that it searches for from there. Paths are absolute. */
import { foldersDownTo } from "../../tools/loading.js";
import type { CodingTool, FileSearch } from "../../tools/tool.js";
import type { FileReader, TextFile } from "./file-reader.js";

export interface Start {
  readonly tool: CodingTool;
  readonly folder: string;
  /** The git root, or outside of git the folder itself. */
  readonly top: string;
  readonly reader: FileReader;
  /** Where a path from the home folder lies. Absent if the person's own settings and files are to be left out. */
  readonly locateInHome?: (path: string) => string;
}

export function searchedFolders({ folder, top }: Start, search: Pick<FileSearch, "in">): string[] {
  if (search.in === "every-folder") return foldersDownTo(folder, top);
  return search.in === "start" ? [folder] : [...new Set([top, folder])];
}

/** In the order of the folders, and in each of them in that of the globs. */
export async function findFiles(
  { reader }: Start,
  folders: readonly string[],
  globs: readonly string[],
): Promise<TextFile[]> {
  return (await Promise.all(folders.flatMap((folder) => globs.map((glob) => reader.find(folder, glob))))).flat();
}
