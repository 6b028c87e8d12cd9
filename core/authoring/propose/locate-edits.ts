/** Maps edited lines to the files that they came from, and checks the result by rendering those again. */
import { append } from "../../base/records.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import type { Output } from "../../install/disk/output.js";
import { trimBlankLines } from "../../install/render/node.js";
import { type RenderedPart, splitLines } from "../../install/render/parts.js";
import { applyLineEdits, hunksBetween, type LineEdit, mergeEdits, toLineEdits, unplaceable } from "./line-edits.js";
import { aroundBlock } from "./own-text.js";
import { type Renderer, type Revision, realFileOf } from "./renderer.js";
import { meaningOf, restoreSourceLinks } from "./restore-links.js";
import { splitIntoParts } from "./split-parts.js";

export interface LocatedEdit extends LineEdit {
  readonly source: string;
  readonly path: string;
  /** The installed file in which it was made. */
  readonly madeIn: string;
}

/** A file as it stands, BOM and line endings included. */
export type ReadOriginal = (source: string, path: string) => Promise<string>;

function clash({ source, path, line, madeIn }: LocatedEdit, other: LocatedEdit): Error {
  return unplaceable(
    `\`${madeIn}\` and \`${other.madeIn}\` change line ${line + 1} of \`${source}:${path}\` in different ways`,
    "make the two the same, or propose one at a time by naming its path",
  );
}

/** By source. */
export async function toRevisions(placed: readonly LocatedEdit[], read: ReadOriginal): Promise<Map<string, Revision>> {
  const byFile = new Map<string, LocatedEdit[]>();
  for (const edit of placed) append(byFile, `${edit.source}:${edit.path}`, edit);
  const revisions = new Map<string, Map<string, string>>();
  for (const edits of byFile.values()) {
    const { source, path } = edits[0] as LocatedEdit;
    const old = await read(source, path);
    const text = applyLineEdits(old, mergeEdits(source === LOCAL ? aroundBlock(path, old, edits) : edits, clash));
    revisions.set(source, (revisions.get(source) ?? new Map<string, string>()).set(path, text));
  }
  return revisions;
}

export function locateInPart(part: RenderedPart, lines: readonly string[], madeIn: string): LocatedEdit[] {
  const { name: source, snapshot } = part.loadedSource;
  const hunks = hunksBetween(part.lines, lines);
  function originOf(line: number): number {
    const origin = part.origins[line];
    if (origin !== undefined) return origin;
    throw unplaceable(
      `the edit is at the line "${part.lines[line]}", which \`${source}\` does not have in this form`,
      `make the change in \`${source}:${part.path}\` itself`,
    );
  }
  const edits = toLineEdits(hunks, restoreSourceLinks(part, lines, hunks), originOf);
  return edits.map((edit) => ({ ...edit, source, path: realFileOf(snapshot, part.path), madeIn }));
}

function requireSameText(part: RenderedPart, written: readonly string[]): void {
  const [wanted = [], got = []] = [written, part.lines].map((lines) => splitLines(trimBlankLines(lines.join("\n"))));
  const [hunk] = hunksBetween(meaningOf(part, wanted), meaningOf(part, got));
  if (!hunk) return;
  const [typed, rendered] = [wanted.slice(hunk.start, hunk.end)[0], got.slice(hunk.from, hunk.to)[0]];
  const outcome = rendered === undefined ? "be left out" : `come back as "${rendered}"`;
  throw unplaceable(
    `in \`${part.loadedSource.name}:${part.path}\`, "${typed ?? ""}" would ${outcome}`,
    "write it as it should read once installed, or edit that file itself",
  );
}

/** Throws unless the sources, with these edits alone, render as what was written. */
export async function locateEdits(
  renderer: Renderer,
  file: Output,
  edited: readonly string[],
  madeIn: string,
): Promise<LocatedEdit[]> {
  const { parts } = await renderer.render(file);
  const written = splitIntoParts(parts, edited);
  const placed = parts.flatMap((part, index) => locateInPart(part, written[index] ?? [], madeIn));
  const read: ReadOriginal = async (source, path) => {
    const { snapshot } = await renderer.loadedSource(source);
    await snapshot.load([path]);
    return snapshot.read(path).toString();
  };
  const revised = await renderer.revised(await toRevisions(placed, read)).render(file);
  for (const [index, part] of revised.parts.entries()) requireSameText(part, written[index] ?? []);
  return placed;
}
