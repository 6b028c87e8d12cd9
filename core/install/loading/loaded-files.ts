/** The files whose text a tool gets when it starts: instructions from the root down, rules, and what they import. */
import path from "node:path";
import { lineAt } from "../../base/error.js";
import { isInside } from "../../base/paths.js";
import { loadedFiles } from "../../tools/loading.js";
import { USER_INSTRUCTIONS } from "../../tools/user-level.js";
import type { TextFile } from "./file-reader.js";
import { followImports, type LoadedFile, type SkippedImport } from "./imports.js";
import { loadedRules } from "./rules-and-skills.js";
import { type LoadingSettings, readSettings } from "./settings.js";
import { findFiles, type Start, searchedFolders } from "./start.js";

/** The place at which a tool stops reading. */
export interface Cut {
  readonly file: TextFile;
  readonly line: number;
  readonly limit: number;
}

export interface LoadedFiles {
  /** The instruction files that it finds by name, with those that it then drops as repeats. */
  readonly named: readonly TextFile[];
  readonly files: readonly LoadedFile[];
  readonly skipped: readonly SkippedImport[];
  readonly cut?: Cut;
}

const whole = (file: TextFile, text = file.text): LoadedFile => ({ kind: "instructions", file, text, line: 1 });

function userFileOf({ tool, reader, locateInHome }: Start): TextFile | undefined {
  const file = USER_INSTRUCTIONS[tool.name];
  return file && locateInHome && reader.read(locateInHome(file));
}

async function namedFiles(
  start: Start,
  settings: LoadingSettings,
  userFile: TextFile | undefined,
): Promise<TextFile[]> {
  const { tool, reader, folder, top, locateInHome } = start;
  const loading = { ...tool.loading, names: settings.names ?? tool.loading.names };
  // The person's own file lies above a project in the home folder, and yet switches off no fallback.
  const countsOutside = (file: TextFile): boolean => locateInHome !== undefined && file.real !== userFile?.real;
  function isThere(name: string): boolean {
    const file = reader.read(name);
    return file !== undefined && (isInside(top, name) || countsOutside(file));
  }
  const listed = await findFiles(start, searchedFolders(start, { in: "every-folder" }), settings.globs ?? []);
  return [
    ...loadedFiles(loading, folder, top, isThere).flatMap((file) => reader.read(file) ?? []),
    ...listed.filter(({ real }) => isInside(top, real)),
  ];
}

function withoutRepeats({ tool }: Start, files: readonly LoadedFile[]): LoadedFile[] {
  const seen = new Set<string>();
  return files.filter(({ file, text }) => {
    const key = tool.loading.dropsCopies ? text.trim() : file.real;
    return !seen.has(key) && seen.add(key);
  });
}

function withinLimit(files: readonly TextFile[], limit = Infinity): { kept: LoadedFile[]; cut?: Cut } {
  const kept: LoadedFile[] = [];
  let room = limit;
  for (const file of files) {
    if (file.bytes.length > room) {
      const text = file.bytes.toString("utf8", 0, room).replaceAll("\r\n", "\n");
      return { kept: [...kept, whole(file, text)], cut: { file, line: lineAt(text, text.length), limit } };
    }
    kept.push(whole(file));
    room -= file.bytes.length;
  }
  return { kept };
}

export async function findLoadedFiles(start: Start): Promise<LoadedFiles> {
  const [settings, userFile] = [await readSettings(start), userFileOf(start)];
  const named = await namedFiles(start, settings, userFile);
  const { kept, cut } = withinLimit(named, settings.chainBytes ?? start.tool.loading.chainBytes);
  const roots = withoutRepeats(start, [...(userFile ? [whole(userFile)] : []), ...kept, ...(await loadedRules(start))]);
  const boundsOf = (root: TextFile): string => (isInside(start.top, root.path) ? start.top : path.dirname(root.real));
  const { files, skipped } = await followImports(start, roots, boundsOf);
  const { inline } = settings;
  return { named, files: inline ? [whole(inline.file, inline.text), ...files] : files, skipped, cut };
}
