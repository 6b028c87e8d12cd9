/** What the files of one folder say twice, because a tool or a person wrote it into each. */
import { findMarkdownBlocks } from "../../formats/markdown/blocks.js";

/** A heading, a tool's block between two comments, or a paragraph with the code and lists that belong to it. */
interface Passage {
  /** With the blank lines after it. */
  text: string;
  readonly kind: "heading" | "marked" | "paragraph";
  /** The headings that it stands under, but for the file's title. */
  readonly under: readonly Passage[];
}

const MARKED = /<!--[^>\n]*(?:begin|start)[^>\n]*-->[^]*?<!--[^>\n]*end[^>\n]*-->\s*/iy;
const HEADING = /^#{1,6}(?= )/;
/** A shorter paragraph, such as "Run it twice.", may mean something else under another heading. */
const SELF_CONTAINED = 100;

const levelOf = (text: string): number => HEADING.exec(text)?.[0].length ?? 0;

/** The offsets of the lines at which a passage may start. Code, and what is indented under a list item, start none. */
function findStarts(text: string): number[] {
  return findMarkdownBlocks(text).flatMap(({ kind, start }) => {
    const line = text.lastIndexOf("\n", start - 1) + 1;
    const isApart =
      kind === "heading" || kind === "raw" || /\n[ \t]*\n$/.test(text.slice(Math.max(0, line - 80), line));
    return isApart && line > 0 && /\S/.test(text.charAt(line)) ? line : [];
  });
}

function splitPassages(text: string): Passage[] {
  const passages: Passage[] = [];
  const starts = findStarts(text);
  let headings: Passage[] = [];
  for (let [at, next] = [0, 0]; at < text.length; ) {
    MARKED.lastIndex = at;
    const marked = MARKED.exec(text)?.[0];
    while ((starts[next] ?? Infinity) <= at) next++;
    const piece = marked ?? text.slice(at, starts[next]);
    const level = levelOf(piece);
    const kind = marked ? "marked" : level > 0 && !piece.trim().includes("\n") ? "heading" : "paragraph";
    const last = passages.at(-1);
    if (level > 0) headings = headings.filter((above) => levelOf(above.text) < level);
    if (kind === "paragraph" && level === 0 && last?.kind === "paragraph" && last.text.trimEnd().endsWith(":")) {
      last.text += piece;
    } else passages.push({ text: piece, kind, under: headings });
    if (level > (at === 0 ? 1 : 0)) headings = [...headings, passages.at(-1) as Passage];
    at += piece.length;
  }
  return passages;
}

function keyOf({ text, kind, under }: Passage): string {
  const words = text.replaceAll(/[ \t]+$/gm, "").trim();
  if (kind === "marked" || words.length >= SELF_CONTAINED) return words;
  return [...under.map((heading) => heading.text.split("\n", 1)[0]?.trim()), words].join("\0");
}

/** Each text without the passages that an earlier one has. A heading stays for as long as anything under it does. */
export function withoutRepeats(texts: readonly string[]): string[] {
  const said = new Set<string>();
  return texts.map((text) => {
    const passages = splitPassages(text);
    const kept = new Set(passages.filter((one) => !said.has(keyOf(one))).flatMap((one) => [...one.under, one]));
    for (const passage of passages) said.add(keyOf(passage));
    return passages
      .flatMap((passage) => (kept.has(passage) ? passage.text : []))
      .join("")
      .trim();
  });
}
