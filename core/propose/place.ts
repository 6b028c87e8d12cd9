/** From edited lines to edits of the files that they came from, each proved by rendering those again. */
import { append } from "../base/records.js";
import type { Output } from "../disk/output.js";
import { LOCAL } from "../manifest/manifest.js";
import { trimBlankLines } from "../render/node.js";
import { linesOf, type Part } from "../render/parts.js";
import { cut } from "./cut.js";
import { applyEdits, hunksBetween, type LineEdit, mergeEdits, toLineEdits, unplaceable } from "./lines.js";
import { aroundBlock } from "./own-text.js";
import { type Press, type Revision, realFileOf } from "./press.js";
import { meaningOf, unaim } from "./unaim.js";

export interface Placed extends LineEdit {
  readonly source: string;
  readonly path: string;
  /** The installed file in which it was made. */
  readonly madeIn: string;
}

/** A file as it stands, BOM and line endings included. */
export type ReadOriginal = (source: string, path: string) => Promise<string>;

function clash({ source, path, line, madeIn }: Placed, other: Placed): Error {
  return unplaceable(
    `\`${madeIn}\` and \`${other.madeIn}\` change line ${line + 1} of \`${source}:${path}\` in different ways`,
    "make the two the same, or propose one at a time by naming its path",
  );
}

/** By source. */
export async function toRevisions(placed: readonly Placed[], read: ReadOriginal): Promise<Map<string, Revision>> {
  const byFile = new Map<string, Placed[]>();
  for (const edit of placed) append(byFile, `${edit.source}:${edit.path}`, edit);
  const revisions = new Map<string, Map<string, string>>();
  for (const edits of byFile.values()) {
    const { source, path } = edits[0] as Placed;
    const old = await read(source, path);
    const text = applyEdits(old, mergeEdits(source === LOCAL ? aroundBlock(path, old, edits) : edits, clash));
    revisions.set(source, (revisions.get(source) ?? new Map<string, string>()).set(path, text));
  }
  return revisions;
}

export function placeInPart(part: Part, lines: readonly string[], madeIn: string): Placed[] {
  const { name: source, snapshot } = part.material;
  const hunks = hunksBetween(part.lines, lines);
  const edits = toLineEdits(hunks, unaim(part, lines, hunks), (line) => part.origins[line] as number);
  return edits.map((edit) => ({ ...edit, source, path: realFileOf(snapshot, part.path), madeIn }));
}

function compare(part: Part, written: readonly string[]): void {
  const [wanted = [], got = []] = [written, part.lines].map((lines) => linesOf(trimBlankLines(lines.join("\n"))));
  const [hunk] = hunksBetween(meaningOf(part, wanted), meaningOf(part, got));
  if (!hunk) return;
  const [typed, rendered] = [wanted.slice(hunk.start, hunk.end)[0], got.slice(hunk.from, hunk.to)[0]];
  const outcome = rendered === undefined ? "be left out" : `come back as "${rendered}"`;
  throw unplaceable(
    `in \`${part.material.name}:${part.path}\`, "${typed ?? ""}" would ${outcome}`,
    "write it as it should read once installed, or edit that file itself",
  );
}

/** Throws unless the sources, with these edits alone, render as what was written. */
async function prove(press: Press, file: Output, placed: readonly Placed[], written: string[][]): Promise<void> {
  const read: ReadOriginal = async (source, path) => {
    const { snapshot } = await press.material(source);
    await snapshot.load([path]);
    return snapshot.read(path).toString();
  };
  const { parts } = await press.revised(await toRevisions(placed, read)).print(file);
  for (const [index, part] of parts.entries()) compare(part, written[index] ?? []);
}

export async function place(press: Press, file: Output, edited: readonly string[], madeIn: string): Promise<Placed[]> {
  const { parts } = await press.print(file);
  const written = cut(parts, edited);
  const placed = parts.flatMap((part, index) => placeInPart(part, written[index] ?? [], madeIn));
  await prove(press, file, placed, written);
  return placed;
}
