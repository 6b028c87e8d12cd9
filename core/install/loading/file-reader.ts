/** Reads the disk for all the tools, each file and folder once. Paths are absolute, and links are followed. */
import fs from "node:fs";
import path from "node:path";
import { unlessInvalid } from "../../base/error.js";
import { ifPossible } from "../../base/files.js";
import { withLf } from "../../base/hash.js";
import { LIMITS } from "../../base/limits.js";
import { memoize, memoizeOn } from "../../base/memoize.js";
import { compareText } from "../../base/paths.js";
import { withoutBom } from "../../base/text.js";
import type { MarkdownFile } from "../../formats/items/frontmatter.js";

export interface TextFile {
  readonly path: string;
  readonly real: string;
  /** With LF line ends and no BOM. */
  readonly text: string;
  /** As it is saved. */
  readonly bytes: Buffer;
}

export interface FileReader {
  /** `undefined` for anything but a file that can be read and is not too large for instructions. */
  readonly read: (file: string) => TextFile | undefined;
  readonly find: (folder: string, glob: string) => Promise<TextFile[]>;
}

const GLOB = /[*?[{]/;

function readTextFile(file: string): TextFile | undefined {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LIMITS.contextFileBytes) return undefined;
  const bytes = fs.readFileSync(file);
  return { path: file, real: fs.realpathSync.native(file), text: withoutBom(withLf(bytes).toString()), bytes };
}

function namesIn(folder: string): string[] {
  return (fs.existsSync(folder) && ifPossible(() => fs.readdirSync(folder).sort(compareText))) || [];
}

/** `seen` ends a loop of links. */
function withFoldersBelow(folder: string, seen = new Set<string>()): string[] {
  const real = ifPossible(() => fs.statSync(folder).isDirectory() && fs.realpathSync.native(folder));
  if (!real || seen.has(real)) return [];
  seen.add(real);
  const names = namesIn(folder).filter((name) => !name.startsWith(".") && name !== "node_modules");
  return [folder, ...names.flatMap((name) => withFoldersBelow(path.join(folder, name), seen))];
}

async function expandSegment(folder: string, segment: string): Promise<string[]> {
  if (!GLOB.test(segment)) return [path.join(folder, segment)];
  const names = namesIn(folder);
  if (names.length === 0) return [];
  if (segment === "**") return withFoldersBelow(folder);
  const isMatch = segment === "*" ? () => true : (await import("picomatch")).default(segment, { dot: true });
  return names.flatMap((name) => (isMatch(name) ? path.join(folder, name) : []));
}

async function expandGlob(folder: string, glob: string): Promise<string[]> {
  let found = [folder];
  for (const segment of glob.split("/")) {
    found = (await Promise.all(found.map((one) => expandSegment(one, segment)))).flat();
  }
  return found;
}

export function createFileReader(): FileReader {
  const opened = memoize((file) => ({ file: file.includes("\0") ? undefined : ifPossible(() => readTextFile(file)) }));
  const read = (file: string): TextFile | undefined => opened(file).file;
  const finderIn = memoize((folder) =>
    memoize(async (glob) => (await expandGlob(folder, glob)).flatMap((file) => read(file) ?? [])),
  );
  return { read, find: (folder, glob) => finderIn(folder)(glob) };
}

/** `undefined` if the frontmatter is not valid. */
export const markdownOf = memoizeOn(async (file: TextFile): Promise<MarkdownFile | undefined> => {
  const { parseMarkdownFile } = await import("../../formats/items/frontmatter.js");
  return unlessInvalid(() => parseMarkdownFile(file.path, file.text));
});
