/** Where each line of a rendered file came from: which are a file's own, and which we made up. */
import { diffArrays } from "diff";
import { parentOf } from "../../base/paths.js";
import { decodeText } from "../../base/text.js";
import type { Rendering } from "../../formats/lock/lock.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import { withoutSelfImports } from "../../formats/markdown/self-imports.js";
import { cachedPath, linkedPath } from "../disk/layout.js";
import { isMarkdown } from "./copies.js";
import type { LayerRef, LoadedSource, TargetSpec } from "./inputs.js";
import { nodeBody, trimBlankLines } from "./node.js";
import type { Locate } from "./references.js";
import type { RenderedSource } from "./source.js";
import { heading } from "./target.js";

export interface GeneratedText {
  readonly kind: "heading" | "title" | "owners" | "index";
  readonly text: string;
}

/** How references were rewritten: to read from `folder` of the project. */
export interface LinkRewrite {
  readonly folder: string;
  readonly locate: Locate;
  readonly rendering: Rendering;
}

/** One file's share of a rendered text. */
export interface RenderedPart {
  readonly loadedSource: LoadedSource;
  readonly path: string;
  /** Its own lines, as they read once rendered. */
  readonly lines: readonly string[];
  /** For each of those its index in the file, and then one more: where a line after them would go. */
  readonly origins: readonly (number | undefined)[];
  /** The generated lines around them, less the blank ones. */
  readonly before: readonly GeneratedText[];
  readonly after: readonly GeneratedText[];
  /** Whether blank lines at its edges are dropped, as a node's are. */
  readonly isTrimmed: boolean;
  readonly linkRewrite?: LinkRewrite;
}

/** Without their endings. */
export function splitLines(text: string): string[] {
  return text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
}

function range(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

function wholeFile(loadedSource: LoadedSource, path: string, bytes: Buffer, linkRewrite?: LinkRewrite): RenderedPart {
  const lines = splitLines(decodeText(path, bytes));
  const origins = range(0, lines.length);
  return { loadedSource, path, lines, origins, before: [], after: [], isTrimmed: false, linkRewrite };
}

function localPart(loadedSource: LoadedSource, path: string, { linkAs }: TargetSpec): RenderedPart {
  const whole = wholeFile(loadedSource, path, loadedSource.snapshot.read(path));
  const isKept = (line = ""): boolean => withoutSelfImports(line, linkAs) === line;
  const origins = whole.origins.filter((index) => isKept(whole.lines[index as number]));
  return { ...whole, lines: whole.lines.filter(isKept), origins };
}

function sourcePart(
  loadedSource: LoadedSource,
  rendered: RenderedSource,
  target: string,
  path: string,
  rendering: Rendering,
): RenderedPart {
  const linkRewrite = { folder: target, locate: rendered.locate, rendering };
  const whole = wholeFile(loadedSource, path, rendered.layer(target, path), linkRewrite);
  const [node, parsed] = [loadedSource.tree?.nodes.get(path), loadedSource.tree?.texts.get(path)];
  if (!node || !parsed) return whole;
  const own = trimBlankLines(parsed.body);
  const [length, withTitle] = [splitLines(own).length, splitLines(nodeBody(node, parsed.body)).length];
  const file = decodeText(path, loadedSource.snapshot.read(path));
  const first = splitLines(own ? file.slice(0, parsed.bodyOffset + parsed.body.indexOf(own)) : file).length;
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

/**
 * An item's file as a tool has it, or a rule's layer. Lines that the source's file lacks were made by translating it,
 * and have no origin. Lines are matched from the end, since it is the frontmatter that translating rewrites.
 */
export function itemPart(loadedSource: LoadedSource, path: string, bytes: Buffer): RenderedPart {
  const whole = wholeFile(loadedSource, path, bytes);
  const file = splitLines(decodeText(path, loadedSource.snapshot.read(path)));
  const origins: (number | undefined)[] = [];
  let line = file.length;
  for (const { added, removed, count } of diffArrays(file.toReversed(), whole.lines.toReversed())) {
    for (let step = 0; step < count; step++) {
      if (!added) line--;
      if (!removed) origins.push(added ? undefined : line);
    }
  }
  return { ...whole, origins: [...origins.reverse(), file.length] };
}

/** A layer's part, with the line that marks its start where the target has several. */
export function withHeading(part: RenderedPart, { layers }: TargetSpec, layer: LayerRef): RenderedPart {
  return layers.length === 1 ? part : { ...part, before: [{ kind: "heading", text: heading(layer) }, ...part.before] };
}

/** `rendered` is absent for the project's own layers. */
export function layerPart(
  loadedSource: LoadedSource,
  rendered: RenderedSource | undefined,
  target: string,
  targetSpec: TargetSpec,
  layer: LayerRef,
  rendering: Rendering,
): RenderedPart {
  const part =
    layer.source === LOCAL || !rendered
      ? localPart(loadedSource, layer.path, targetSpec)
      : sourcePart(loadedSource, rendered, target, layer.path, rendering);
  return withHeading(part, targetSpec, layer);
}

/** The one part of a linked or cached copy. */
export function copyPart(
  loadedSource: LoadedSource,
  rendered: RenderedSource,
  role: "linked" | "cached",
  path: string,
  rendering: Rendering,
): RenderedPart {
  const { name, home } = loadedSource;
  const inCache: Locate = (file) => (rendered.cached.has(file) ? cachedPath(name, file) : undefined);
  const [pathOf, locate] = role === "linked" ? [linkedPath, rendered.locate] : [cachedPath, inCache];
  const linkRewrite =
    isMarkdown(path) && !home ? { folder: parentOf(pathOf(name, path)), locate, rendering } : undefined;
  return wholeFile(loadedSource, path, rendered[role].get(path) as Buffer, linkRewrite);
}
