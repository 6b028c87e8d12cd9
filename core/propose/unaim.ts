/** Undoes the re-aiming of references in the lines that someone wrote. */
import { isWithin, joinPath, parentOf, relativePath } from "../base/paths.js";
import { decodeText } from "../base/text.js";
import { cachedPath, linkedPath, unescapePath } from "../disk/layout.js";
import { lineCounter } from "../markdown/references.js";
import type { Material } from "../render/material.js";
import { type Aiming, linesOf, type Part } from "../render/parts.js";
import { type Aim, forRendering, respell, rewrite, scanText } from "../render/references.js";
import { NODE_FILE } from "../tree/tree.js";
import type { Hunk } from "./lines.js";

/** A reference as the source has it, and as it was rendered. */
interface Spelling {
  readonly line: number;
  readonly written: string;
  readonly rendered: string;
  readonly inHtml: Aim["inHtml"];
}

interface Span {
  readonly start: number;
  readonly end: number;
  readonly aim?: Aim;
}

/** The source's file that a path of the project stands for. */
function fileAt({ name, home, snapshot }: Material, path: string): string | undefined {
  const copies = [linkedPath(name, ""), cachedPath(name, "")].find((folder) => path.startsWith(folder));
  const atHome = home !== undefined && isWithin(home, path) ? relativePath(home, path) : undefined;
  const file = copies ? unescapePath(path.slice(copies.length)) : atHome;
  return file !== undefined && snapshot.has(file) ? file : undefined;
}

/** The references of a rendered text, each with the source's file that it leads to. */
function aimsIn(material: Material, { folder, rendering }: Aiming, text: string): Aim[] {
  const copies = { has: (path: string) => fileAt(material, path) !== undefined };
  const { aims } = forRendering(scanText(copies, joinPath(folder, NODE_FILE), text), rendering);
  return aims.map((aim) => ({ ...aim, file: aim.file && fileAt(material, aim.file) }));
}

function spellingsOf({ material, path, origins }: Part, { folder, locate, rendering }: Aiming): Spelling[] {
  const file = linesOf(decodeText(path, material.snapshot.read(path)));
  const text = file.slice(origins[0], origins.at(-1)).join("\n");
  const lineAt = lineCounter(text);
  return forRendering(scanText(material.snapshot, path, text), rendering).aims.map((aim) => ({
    line: lineAt(aim.start) - 1,
    written: text.slice(aim.start, aim.end),
    rendered: rewrite(text, aim, folder, locate),
    inHtml: aim.inHtml,
  }));
}

/** An import that we put in backticks is no reference any more, so it is looked for as text. */
function quotedImports(text: string, spellings: readonly Spelling[]): Span[] {
  const quoted = new Set(spellings.flatMap(({ written, rendered }) => (rendered === `\`${written}\`` ? rendered : [])));
  const spans = [...text.matchAll(/`@[^`\n]+`/g)].filter(([span]) => quoted.has(span));
  return spans.map(({ 0: span, index }) => ({ start: index, end: index + span.length }));
}

/** The edited lines of a part, with each reference as the source spelt it, or would. Only those in `hunks` count. */
export function unaim(part: Part, edited: readonly string[], hunks: readonly Hunk[]): readonly string[] {
  const { material, aiming, path } = part;
  if (!aiming || hunks.length === 0) return edited;
  const text = edited.join("\n");
  const spellings = spellingsOf(part, aiming);
  const aims = aimsIn(material, aiming, text).map((aim): Span => ({ start: aim.start, end: aim.end, aim }));
  const spans = [...aims, ...quotedImports(text, spellings)].sort((a, b) => a.start - b.start);
  const used = new Set<Spelling>();
  const lineAt = lineCounter(text);
  return respell(text, spans, ({ start, end, aim }) => {
    const [typed, line] = [text.slice(start, end), lineAt(start) - 1];
    const hunk = hunks.find(({ from, to }) => from <= line && line < to);
    if (!hunk) return typed;
    // A source may spell one file in several ways, so the lines that were replaced are asked first.
    const alike = spellings.filter(({ rendered, inHtml }) => rendered === typed && inHtml === aim?.inHtml);
    const leftIn = (among: readonly Hunk[]): Spelling | undefined =>
      alike.find((one) => !used.has(one) && among.some((other) => other.start <= one.line && one.line < other.end));
    const replaced = leftIn([hunk]) ?? leftIn(hunks);
    if (replaced) used.add(replaced);
    const known = replaced ?? alike[0];
    return known?.written ?? (aim?.file ? rewrite(text, aim, parentOf(path), (file) => file) : typed);
  }).split("\n");
}

/** Rendered lines, equal where they differ only in which of our copies of a file they lead to, or in trailing space. */
export function meaningOf({ material, aiming }: Part, lines: readonly string[]): string[] {
  const text = lines.map((line) => `${line.trimEnd()}\n`).join("");
  const aims = aiming ? aimsIn(material, aiming, text).filter(({ file }) => file) : [];
  return linesOf(respell(text, aims, ({ file, suffix }) => `\0${file}${suffix}`));
}
