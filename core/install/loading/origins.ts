/** Divides a loaded text among those who wrote it. It goes by the marks in the text, so an edit does not mislead it. */
import type { Scope } from "../../../schema/generated/output.js";
import { unlessInvalid } from "../../base/error.js";
import { memoizeOn } from "../../base/memoize.js";
import { chainTo, isWithin, joinPath, leadsOut, nameOf, parentOf, pathBetween } from "../../base/paths.js";
import type { Lock, Target } from "../../formats/lock/lock.js";
import { PERSONAL_NAMES } from "../../tools/instruction-names.js";
import { PRIVATE_ROUTES } from "../../tools/private-routes.js";
import { findBlock } from "../disk/instruction-block.js";
import { realPathIn } from "../disk/item-outputs.js";
import { CACHE, FILES, unescapePath } from "../disk/layout.js";
import { headingFor } from "../disk/route-regions.js";
import { outputsOfTarget } from "../disk/wanted-outputs.js";
import { heading } from "../render/target.js";
import type { Origin } from "./part.js";

export interface Install {
  readonly root: string;
  readonly lock: Lock;
  readonly scope?: Scope;
}

/** The text from this offset up to the next mark has this origin. Without one it is hand-written. */
interface Mark {
  readonly offset: number;
  readonly origin?: Origin;
}

/** The first layer also gets what stands before it, such as the line that begins a block. */
function layerMarks({ lock, scope }: Install, target: string, text: string, start: number): Mark[] {
  return (lock.targets.get(target) as Target).layers.flatMap((layer, index) => {
    const offset = index === 0 ? start : text.indexOf(heading(layer), start);
    return offset < 0 ? [] : { offset, origin: { source: layer.source, path: layer.path, scope, target } };
  });
}

function targetMarks(install: Install, file: string, text: string): Mark[] {
  const { lock } = install;
  return chainTo(parentOf(file)).flatMap((target) => {
    const locked = lock.targets.get(target);
    const output = locked && outputsOfTarget(lock, target, locked, "copies").find(({ path }) => path === file);
    if (!output || output.text !== undefined) return [];
    if (output.kind !== "block") return layerMarks(install, target, text, 0);
    const block = unlessInvalid(() => findBlock(file, text));
    return block ? [...layerMarks(install, target, text, block.start), { offset: block.end }] : [];
  });
}

function routeMarks(install: Install, file: string, text: string): Mark[] {
  const targets = install.lock.settings.scope === "private" ? [...install.lock.targets.keys()] : [];
  if (!targets.some((target) => PRIVATE_ROUTES.some(({ pathFor }) => pathFor(target) === file))) return [];
  return targets.flatMap((target) => {
    const start = text.indexOf(headingFor(target));
    return start < 0 ? [] : layerMarks(install, target, text, start);
  });
}

/** By the file that a tool reads, the item's source and its file there. */
const itemFilesOf = memoizeOn(({ items, aliases }: Lock) => {
  const entries = [...items.values()].flatMap(({ source, path, folder, links = [], outputs = [] }) => {
    const definitions = [folder ?? [], links].flat().map((place) => joinPath(place, nameOf(path)));
    const files = [...definitions, ...outputs.flatMap((output) => (output.keys ? [] : output.path))];
    return files.map((file) => [realPathIn(aliases, file), { source, path }] as const);
  });
  return new Map(entries);
});

function copyOrigin({ sources }: Lock, file: string): Origin | undefined {
  const [, , source = "", ...rest] = file.split("/");
  const isCopy = (isWithin(FILES, file) || isWithin(CACHE, file)) && sources.has(source);
  return isCopy ? { source, path: unescapePath(rest.join("/")) } : undefined;
}

function marksOf(install: Install, real: string, text: string): Mark[] {
  const file = pathBetween(install.root, real);
  if (leadsOut(file)) return [];
  const origin = itemFilesOf(install.lock).get(file) ?? copyOrigin(install.lock, file);
  if (origin) return [{ offset: 0, origin: { ...origin, scope: install.scope } }];
  return [...targetMarks(install, file, text), ...routeMarks(install, file, text)];
}

export function handWritten(root: string, top: string, real: string): Origin {
  const path = pathBetween(root, real);
  if (leadsOut(pathBetween(top, real))) return { path, scope: "user" };
  return { path, scope: PERSONAL_NAMES.includes(nameOf(path)) ? "private" : undefined };
}

/** The stretches of a file's text that are not blank, in order. */
export function splitByOrigin(
  installs: readonly Install[],
  real: string,
  text: string,
): (Mark & { readonly text: string })[] {
  const found = installs.map((install) => marksOf(install, real, text)).find((some) => some.length > 0) ?? [];
  const marks = [{ offset: 0 }, ...found].toSorted((a, b) => a.offset - b.offset);
  return marks
    .map((mark, index) => ({ ...mark, text: text.slice(mark.offset, marks[index + 1]?.offset) }))
    .filter((stretch) => stretch.text.trim() !== "");
}
