/**
 * Patches to changes. Dropping a patch gives back the earlier bytes in any clone, except where adding it hid something:
 * an empty file or list, a missing last newline. For those the earlier text is kept beside git's own files.
 */

import path from "node:path";
import { ContextsError } from "../base/error.js";
import { sha256 } from "../base/hash.js";
import { unparsable } from "../base/jsonc.js";
import { nameOf, pathFault } from "../base/paths.js";
import { isText } from "../base/text.js";
import { barredError, type Change, write } from "../disk/changes.js";
import { type Disk, modeAt } from "../disk/inspect.js";
import { HOME } from "../disk/layout.js";
import { placesOf } from "../disk/places.js";
import { fromRoot, type Project } from "../disk/project.js";
import { gitFoldersOf } from "../git/checkout.js";
import type { FilePlan, Site } from "./part.js";
import type { Patch, Share } from "./patch.js";

export function originalsFolder(project: Project): string {
  const { checkout } = project;
  return checkout ? fromRoot(project, path.join(gitFoldersOf(checkout).common, "contexts/setup")) : `${HOME}/setup`;
}

/** Where a path of the project really is, unless a link takes it out of the project. */
export function realPlace(project: Project, file: string): string | undefined {
  const real = fromRoot(project, placesOf(project, path.join(project.root, file)).at(-1) as string);
  return pathFault(real) ? undefined : real;
}

export function realFile(project: Project, file: string): string {
  const real = realPlace(project, file);
  if (real !== undefined) return real;
  throw new ContextsError("unsafe-path", `\`${file}\` leads out of the project, through a symlink`, {
    hint: "name the other tools to `contexts setup`, or put a real file there",
  });
}

function textAt(disk: Disk, file: string): string | undefined {
  const { kind } = disk.at(file);
  if (kind === "absent") return undefined;
  if (kind !== "file") throw barredError(disk, file);
  const bytes = disk.read(file);
  if (!isText(bytes)) throw unparsable(file, undefined, "not UTF-8 text");
  return bytes.toString();
}

function shareOf({ region, text: wanted }: Patch, text = ""): Share {
  const found = region.read(text);
  if (found === undefined) return "missing";
  return found === wanted ? "ok" : "modified";
}

export function withPatches(patches: readonly Patch[], text = ""): string {
  let result = text;
  for (const patch of patches)
    if (shareOf(patch, result) === "missing") result = patch.region.write(result, patch.text);
  return result;
}

/** `undefined` if the file held nothing else. */
export function withoutPatches(patches: readonly Patch[], text: string | undefined): string | undefined {
  let result = text;
  for (const patch of patches) if (shareOf(patch, result) === "ok") result = patch.region.remove(result as string);
  return result;
}

/** `patches` are all for `file`. `mode` is for a new file. */
export function merge({ project, disk, goal }: Site, file: string, patches: readonly Patch[], mode?: number): FilePlan {
  const text = textAt(disk, file);
  const parts = patches.map((patch) => ({ path: patch.path, role: patch.purpose, state: shareOf(patch, text) }));
  const originalOf = (patched: string): string =>
    `${originalsFolder(project)}/${sha256(`${nameOf(file)}\0${patched}`)}`;
  const put = (content: string | undefined): Change[] => {
    if (content === text) return [];
    if (content === undefined) return [{ phase: "delete", action: "delete", path: file }];
    return [write(disk, "entry", file, { kind: "file", content, mode: modeAt(disk, file) ?? mode })];
  };

  if (goal === "add") {
    const patched = withPatches(patches, text);
    const isHidden =
      text !== undefined && parts.every(({ state }) => state !== "ok") && withoutPatches(patches, patched) !== text;
    const kept = isHidden
      ? [write(disk, "keep", originalOf(patched), { kind: "file", content: text, mode: 0o600 })]
      : [];
    return { path: file, parts, changes: [...kept, ...put(patched)] };
  }
  const original = text === undefined ? undefined : textAt(disk, originalOf(text));
  if (original === undefined) return { path: file, parts, changes: put(withoutPatches(patches, text)) };
  const spent: Change = { phase: "last", action: "delete", path: originalOf(text as string) };
  return { path: file, parts, changes: [...put(original), spent] };
}
