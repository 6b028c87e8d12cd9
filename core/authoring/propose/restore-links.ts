/** Undoes the rewriting of links in the lines that someone wrote. */
import { isWithin, joinPath, parentOf, relativePath } from "../../base/paths.js";
import { decodeText } from "../../base/text.js";
import { lineCounter } from "../../formats/markdown/references.js";
import { NODE_FILE } from "../../formats/tree/tree.js";
import { cachedPath, linkedPath, unescapePath } from "../../install/disk/layout.js";
import type { LoadedSource } from "../../install/render/inputs.js";
import { type LinkRewrite, type RenderedPart, splitLines } from "../../install/render/parts.js";
import {
  forRendering,
  replaceReferences,
  rewriteReference,
  type SourceReference,
  scanText,
} from "../../install/render/references.js";
import type { Hunk } from "./line-edits.js";

/** A reference as the source has it, and as it was rendered. */
interface Spelling {
  readonly line: number;
  readonly written: string;
  readonly rendered: string;
  readonly inHtml: SourceReference["inHtml"];
}

interface Span {
  readonly start: number;
  readonly end: number;
  readonly reference?: SourceReference;
}

/** The source's file that a path of the project stands for. */
function fileAt({ name, home, snapshot }: LoadedSource, path: string): string | undefined {
  const copies = [linkedPath(name, ""), cachedPath(name, "")].find((folder) => path.startsWith(folder));
  const atHome = home !== undefined && isWithin(home, path) ? relativePath(home, path) : undefined;
  const file = copies ? unescapePath(path.slice(copies.length)) : atHome;
  return file !== undefined && snapshot.has(file) ? file : undefined;
}

/** The references of a rendered text, each with the source's file that it leads to. */
function referencesIn(source: LoadedSource, { folder, rendering }: LinkRewrite, text: string): SourceReference[] {
  const copies = { has: (path: string) => fileAt(source, path) !== undefined };
  const { references } = forRendering(scanText(copies, joinPath(folder, NODE_FILE), text), rendering);
  return references.map((reference) => ({ ...reference, file: reference.file && fileAt(source, reference.file) }));
}

function spellingsOf(
  { loadedSource: source, path, origins }: RenderedPart,
  { folder, locate, rendering }: LinkRewrite,
): Spelling[] {
  const file = splitLines(decodeText(path, source.snapshot.read(path)));
  const text = file.slice(origins[0], origins.at(-1)).join("\n");
  const lineAt = lineCounter(text);
  return forRendering(scanText(source.snapshot, path, text), rendering).references.map((reference) => ({
    line: lineAt(reference.start) - 1,
    written: text.slice(reference.start, reference.end),
    rendered: rewriteReference(text, reference, folder, locate),
    inHtml: reference.inHtml,
  }));
}

/** An import that we put in backticks is no reference any more, so it is looked for as text. */
function quotedImports(text: string, spellings: readonly Spelling[]): Span[] {
  const quoted = new Set(spellings.flatMap(({ written, rendered }) => (rendered === `\`${written}\`` ? rendered : [])));
  const spans = [...text.matchAll(/`@[^`\n]+`/g)].filter(([span]) => quoted.has(span));
  return spans.map(({ 0: span, index }) => ({ start: index, end: index + span.length }));
}

/** The edited lines of a part, with each reference as the source spelt it, or would. Only those in `hunks` count. */
export function restoreSourceLinks(
  part: RenderedPart,
  edited: readonly string[],
  hunks: readonly Hunk[],
): readonly string[] {
  const { loadedSource: source, linkRewrite, path } = part;
  if (!linkRewrite || hunks.length === 0) return edited;
  const text = edited.join("\n");
  const spellings = spellingsOf(part, linkRewrite);
  const references = referencesIn(source, linkRewrite, text).map(
    (reference): Span => ({ start: reference.start, end: reference.end, reference }),
  );
  const spans = [...references, ...quotedImports(text, spellings)].sort((a, b) => a.start - b.start);
  const used = new Set<Spelling>();
  const lineAt = lineCounter(text);
  return replaceReferences(text, spans, ({ start, end, reference }) => {
    const [typed, line] = [text.slice(start, end), lineAt(start) - 1];
    const hunk = hunks.find(({ from, to }) => from <= line && line < to);
    if (!hunk) return typed;
    // A source may spell one file in several ways, so the lines that were replaced are asked first.
    const alike = spellings.filter(({ rendered, inHtml }) => rendered === typed && inHtml === reference?.inHtml);
    const leftIn = (among: readonly Hunk[]): Spelling | undefined =>
      alike.find((one) => !used.has(one) && among.some((other) => other.start <= one.line && one.line < other.end));
    const replaced = leftIn([hunk]) ?? leftIn(hunks);
    if (replaced) used.add(replaced);
    const known = replaced ?? alike[0];
    return (
      known?.written ?? (reference?.file ? rewriteReference(text, reference, parentOf(path), (file) => file) : typed)
    );
  }).split("\n");
}

/** Rendered lines, equal where they differ only in which of our copies of a file they lead to, or in trailing space. */
export function meaningOf({ loadedSource: source, linkRewrite }: RenderedPart, lines: readonly string[]): string[] {
  const text = lines.map((line) => `${line.trimEnd()}\n`).join("");
  const references = linkRewrite ? referencesIn(source, linkRewrite, text).filter(({ file }) => file) : [];
  return splitLines(replaceReferences(text, references, ({ file, suffix }) => `\0${file}${suffix}`));
}
