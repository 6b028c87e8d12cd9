/** The files that come with an item: a skill's whole folder, or what a hook, server or command refers to. */
import { checkSize, LIMITS } from "../../base/limits.js";
import { isWithin, joinPath, normalizePath, parentOf } from "../../base/paths.js";
import { isText } from "../../base/text.js";
import { refuseLfsPointers } from "../../sources/lfs.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { invalidItem } from "./frontmatter.js";
import type { ItemFile } from "./item.js";

export interface ItemSource {
  readonly source: string;
  readonly snapshot: Snapshot;
}

/** The paths are sorted, so those of one folder stand together. */
export function pathsBelow({ paths }: Snapshot, folder: string): readonly string[] {
  if (folder === ".") return paths;
  const firstFrom = (bound: string): number => {
    let [low, high] = [0, paths.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((paths[middle] as string) < bound) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return paths.slice(firstFrom(`${folder}/`), firstFrom(`${folder}0`));
}

export const fromFolder = (folder: string, path: string): string =>
  folder === "." ? path : path.slice(folder.length + 1);

/** Loads the files of several items at once, unless git's sizes show that one item is past its limit. */
export async function loadItemFiles(
  { source, snapshot }: ItemSource,
  items: readonly { readonly folder: string; readonly paths: readonly string[] }[],
): Promise<void> {
  const mayExceed = items.filter(({ paths }) => paths.length * LIMITS.itemFileBytes > LIMITS.itemBytes);
  const sizes = await snapshot.sizesOf?.(mayExceed.flatMap(({ paths }) => paths));
  for (const { folder, paths } of mayExceed) {
    let total = 0;
    for (const path of paths) {
      checkSize(`${source}:${path}`, sizes?.get(path) ?? 0, LIMITS.itemFileBytes);
      total += sizes?.get(path) ?? 0;
    }
    checkSize(`${source}:${folder}`, total, LIMITS.itemBytes);
  }
  await snapshot.load(items.flatMap(({ paths }) => paths));
}

/** The paths must be loaded. A symlink becomes a copy of the file that it leads to. */
export function readItemFiles({ source, snapshot }: ItemSource, folder: string, paths: readonly string[]): ItemFile[] {
  let total = 0;
  const files = paths.map((path): ItemFile => {
    const real = snapshot.isLink(path) ? snapshot.leadsTo?.(path) : path;
    if (real === undefined || !isWithin(folder, real) || !snapshot.has(real)) {
      throw invalidItem(`${source}:${path}`, undefined, `this symlink leads to no file inside \`${folder}\``);
    }
    const bytes = snapshot.readExact?.(real, LIMITS.itemFileBytes) ?? snapshot.read(real, LIMITS.itemFileBytes);
    total += bytes.length;
    checkSize(`${source}:${folder}`, total, LIMITS.itemBytes);
    return { path: fromFolder(folder, path), bytes, executable: snapshot.isExecutable?.(real) === true };
  });
  refuseLfsPointers(
    source,
    files.map(({ path, bytes }) => [joinPath(folder, path), bytes]),
  );
  return files;
}

const PATH_LIKE = /[\w.@+-]+(?:\/[\w.@+-]+)*/g;

/** The files and folders of the plugin that a text names, from the plugin's root or from the folder of that text. */
function namedIn(snapshot: Snapshot, root: string, text: string, folder: string): string[] {
  return [...new Set(text.match(PATH_LIKE))].flatMap((word) => {
    // What stands before the path is often a variable, as in `$ROOT/lib/util.sh`.
    const candidates = [word, word.slice(word.indexOf("/") + 1)].flatMap((tail) =>
      [root, folder].map((start) => normalizePath(joinPath(start, tail).replace(/[^/]+\/\.\.\//, ""))),
    );
    return candidates.filter((path) => /[./]/.test(word) && isWithin(root, path) && snapshot.has(path));
  });
}

/**
 * What a definition starts: each file that it names, that file's whole folder, since a script may import anything
 * beside it, and in turn the files that those scripts name. `named` are paths from the plugin's root.
 */
export async function readStartedFiles(from: ItemSource, root: string, named: readonly string[]): Promise<ItemFile[]> {
  const { snapshot } = from;
  const found = new Set<string>();
  let next = named.flatMap((written) => {
    const path = joinPath(root, normalizePath(written));
    if (!snapshot.has(path)) return pathsBelow(snapshot, path);
    return parentOf(path) === root ? path : pathsBelow(snapshot, parentOf(path));
  });
  while (next.length > 0) {
    for (const path of next) found.add(path);
    await loadItemFiles(from, [{ folder: root, paths: [...found] }]);
    const scripts = readItemFiles(from, root, next).filter(
      ({ path, bytes }) => !/\.(?:md|txt|json|lock)$/i.test(path) && isText(bytes),
    );
    const more = scripts.flatMap(({ path, bytes }) =>
      namedIn(snapshot, root, bytes.toString(), parentOf(joinPath(root, path))),
    );
    next = [...new Set(more)].filter((path) => !found.has(path));
  }
  return readItemFiles(from, root, [...found].sort());
}

/** The paths that follow a reference to the plugin's root. The root alone stands for all of the plugin. */
export function pathsAfterRoot(text: string): string[] {
  const references = text.matchAll(
    /\$\{?(?:(?:CLAUDE_|CURSOR_)?PLUGIN_ROOT|extensionPath)\}?"?((?:\/|\$\{\/\})[^\s"'`;|&<>)]*)?/g,
  );
  return [...references].map(([, path = ""]) => `.${path.replaceAll("${/}", "/").replace(/\\$|[.,:]+$/, "")}`);
}
