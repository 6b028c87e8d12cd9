/** Where each line of a rendered file came from: which are a file's own, and which we made up. */
import { parentOf } from "../base/paths.js";
import { decodeText } from "../base/text.js";
import { cachedPath, linkedPath } from "../disk/layout.js";
import type { Rendering } from "../lock/lock.js";
import { LOCAL } from "../manifest/manifest.js";
import { isMarkdown } from "./copies.js";
import type { LayerRef, Material, Recipe } from "./material.js";
import { nodeBody, trimBlankLines } from "./node.js";
import type { Locate } from "./references.js";
import type { RenderedSource } from "./source.js";
import { heading, withoutSelfImports } from "./target.js";

export interface Generated {
  readonly kind: "heading" | "title" | "owners" | "index";
  readonly text: string;
}

/** How references were rewritten: to read from `folder` of the project. */
export interface Aiming {
  readonly folder: string;
  readonly locate: Locate;
  readonly rendering: Rendering;
}

/** One file's share of a rendered text. */
export interface Part {
  readonly material: Material;
  readonly path: string;
  /** Its own lines, as they read once rendered. */
  readonly lines: readonly string[];
  /** For each of those its index in the file, and then one more: where a line after them would go. */
  readonly origins: readonly number[];
  /** The generated lines around them, less the blank ones. */
  readonly before: readonly Generated[];
  readonly after: readonly Generated[];
  /** Whether blank lines at its edges are dropped, as a node's are. */
  readonly isTrimmed: boolean;
  readonly aiming?: Aiming;
}

/** Without their endings. */
export function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
}

function range(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

function wholeFile(material: Material, path: string, bytes: Buffer, aiming?: Aiming): Part {
  const lines = linesOf(decodeText(path, bytes));
  return { material, path, lines, origins: range(0, lines.length), before: [], after: [], isTrimmed: false, aiming };
}

function localPart(material: Material, path: string, { linkAs }: Recipe): Part {
  const whole = wholeFile(material, path, material.snapshot.read(path));
  const isKept = (line = ""): boolean => withoutSelfImports(line, linkAs) === line;
  const origins = whole.origins.filter((index) => isKept(whole.lines[index]));
  return { ...whole, lines: whole.lines.filter(isKept), origins };
}

function sourcePart(
  material: Material,
  rendered: RenderedSource,
  target: string,
  path: string,
  rendering: Rendering,
): Part {
  const aiming = { folder: target, locate: rendered.locate, rendering };
  const whole = wholeFile(material, path, rendered.layer(target, path), aiming);
  const [node, parsed] = [material.tree?.nodes.get(path), material.tree?.texts.get(path)];
  if (!node || !parsed) return whole;
  const own = trimBlankLines(parsed.body);
  const [length, withTitle] = [linesOf(own).length, linesOf(nodeBody(node, parsed.body)).length];
  const file = decodeText(path, material.snapshot.read(path));
  const first = linesOf(own ? file.slice(0, parsed.bodyOffset + parsed.body.indexOf(own)) : file).length;
  const after = whole.lines.slice(withTitle).filter((line) => line !== "");
  return {
    ...whole,
    lines: whole.lines.slice(withTitle - length, withTitle),
    origins: range(first, first + length),
    before: withTitle > length ? [{ kind: "title", text: whole.lines[0] as string }] : [],
    after: after.map((text, index) => ({
      kind: index === 0 && text.startsWith("Owners: ") ? "owners" : "index",
      text,
    })),
    isTrimmed: true,
  };
}

/** `rendered` is absent for the project's own layers. */
export function layerPart(
  material: Material,
  rendered: RenderedSource | undefined,
  target: string,
  recipe: Recipe,
  layer: LayerRef,
  rendering: Rendering,
): Part {
  const part =
    layer.source === LOCAL || !rendered
      ? localPart(material, layer.path, recipe)
      : sourcePart(material, rendered, target, layer.path, rendering);
  if (recipe.layers.length === 1) return part;
  return { ...part, before: [{ kind: "heading", text: heading(layer) }, ...part.before] };
}

/** The one part of a linked or cached copy. */
export function copyPart(
  material: Material,
  rendered: RenderedSource,
  role: "linked" | "cached",
  path: string,
  rendering: Rendering,
): Part {
  const { name, home } = material;
  const inCache: Locate = (file) => (rendered.cached.has(file) ? cachedPath(name, file) : undefined);
  const aiming: Aiming =
    role === "linked"
      ? { folder: parentOf(linkedPath(name, path)), locate: rendered.locate, rendering }
      : { folder: parentOf(cachedPath(name, path)), locate: inCache, rendering };
  return wholeFile(material, path, rendered[role].get(path) as Buffer, isMarkdown(path) && !home ? aiming : undefined);
}
