/**
 * CommonMark's block structure, reduced to one question: which stretches of a text are not code?
 * One pass over the lines. Quotes and lists are followed only because they shift what counts as indented.
 */
import { htmlBlockAt } from "./html.js";
import { matchDefinition } from "./link-syntax.js";

/** `raw` is HTML whose content is not prose: a comment, a script, `<pre>`. Later lines keep their `>` and indent. */
export interface MarkdownBlock {
  kind: "paragraph" | "heading" | "html" | "raw";
  readonly start: number;
  end: number;
}

/** A cursor in one line. Markers are consumed by column, because one may take only part of a tab. */
interface Line {
  readonly text: string;
  readonly end: number;
  /** The next character that is not white space, and its column. */
  at: number;
  column: number;
  /** The column at which the content of the innermost container starts. */
  margin: number;
}

type Open =
  | { readonly kind: "paragraph"; readonly block: MarkdownBlock }
  | { readonly kind: "html"; readonly block: MarkdownBlock; readonly closer: RegExp | undefined }
  | { readonly kind: "fence"; readonly marker: string }
  | { readonly kind: "empty-item" }
  | undefined;

/** A container is a quote, or a list item given by the indent of its content. */
const QUOTE = 0;
const CODE_INDENT = 4;
/** Each line is checked against each container, so unbounded nesting would take quadratic time. */
const MAX_NESTING = 32;

const MARKER_STARTS = "#*+-<=>_`~0123456789";
const FENCE = /^(?:`{3,}(?=[^`]*$)|~{3,})/;
const HEADING = /^#{1,6}(?:[ \t]+|$)/;
const UNDERLINE = /^(?:=+|-+)[ \t]*$/;
const RULE = /^(?:(?:\*[ \t]*){3}[* \t]*|(?:-[ \t]*){3}[- \t]*|(?:_[ \t]*){3}[_ \t]*)$/;
const ITEM = /^(?:[*+-]|\d{1,9}[.)])(?=[ \t]|$)/;
const ITEM_AFTER_PARAGRAPH = /^(?:[*+-]|1[.)])(?=[ \t]+[^ \t])/;

/** The blocks that start at or before `until`. */
export function findMarkdownBlocks(text: string, until = text.length): MarkdownBlock[] {
  const blocks: MarkdownBlock[] = [];
  const containers: number[] = [];
  let open: Open;
  for (let start = text.startsWith("\ufeff") ? 1 : 0; start < text.length && (start <= until || open); ) {
    const newline = text.indexOf("\n", start);
    const next = newline < 0 ? text.length : newline;
    const end = next > start && text[next - 1] === "\r" ? next - 1 : next;
    const line: Line = { text, end, at: start, column: 0, margin: 0 };
    advance(line, 0);
    open = readLine(line, open, containers, blocks);
    start = next + 1;
  }
  return blocks;
}

/** The text of the first heading that has any. */
export function firstHeading(text: string): string | undefined {
  for (const { kind, start, end } of findMarkdownBlocks(text)) {
    if (kind !== "heading") continue;
    const words = text.slice(start, end).trim().split(/\s+/);
    if (/^#*$/.test(words.at(-1) ?? "")) words.pop();
    if (words.length > 0) return words.join(" ");
  }
  return undefined;
}

/** Takes one line, and returns what is open after it. */
function readLine(line: Line, open: Open, containers: number[], blocks: MarkdownBlock[]): Open {
  let depth = continueContainers(line, containers);
  if (depth === containers.length) {
    if (open?.kind === "fence") return closesFence(line, open.marker) ? undefined : open;
    if (open?.kind === "html") return continueHtml(line, open);
    if (open?.kind === "empty-item" && isBlank(line)) depth--;
  }
  let paragraph = open?.kind === "paragraph" ? open : undefined;
  let opened: Open;
  while (!isBlank(line) && !isIndented(line) && MARKER_STARTS.includes(line.text.charAt(line.at))) {
    const rest = restOf(line);
    const interrupted = depth === containers.length ? paragraph : undefined;
    if (interrupted && UNDERLINE.test(rest)) {
      const { block } = interrupted;
      if (!matchDefinition(line.text.slice(block.start, block.end), 0)) block.kind = "heading";
      return undefined;
    }
    const leaf = startLeaf(line, rest, paragraph !== undefined, blocks);
    if (leaf !== false) {
      containers.length = depth;
      return leaf;
    }
    const container = depth < MAX_NESTING ? startContainer(line, rest, interrupted !== undefined) : undefined;
    if (container === undefined) break;
    containers.length = depth;
    depth = containers.push(container);
    paragraph = undefined;
    opened = container !== QUOTE && isBlank(line) ? { kind: "empty-item" } : undefined;
  }
  if (paragraph && !isBlank(line)) {
    paragraph.block.end = line.end;
    return paragraph;
  }
  if (depth < containers.length) containers.length = depth;
  if (isBlank(line) || isIndented(line)) return opened;
  return { kind: "paragraph", block: addBlock(blocks, "paragraph", line.at, line.end) };
}

/** Consumes the markers and indents of the containers that go on in this line, and counts them. */
function continueContainers(line: Line, containers: readonly number[]): number {
  let depth = 0;
  for (const container of containers) {
    if (container === QUOTE) {
      if (isIndented(line) || line.text[line.at] !== ">") break;
      takeQuote(line);
    } else {
      if (!isBlank(line) && line.column - line.margin < container) break;
      line.margin += container;
    }
    depth++;
  }
  return depth;
}

function startContainer(line: Line, rest: string, interrupts: boolean): number | undefined {
  if (rest.startsWith(">")) {
    takeQuote(line);
    return QUOTE;
  }
  const marker = (interrupts ? ITEM_AFTER_PARAGRAPH : ITEM).exec(rest)?.[0];
  if (!marker) return undefined;
  const outer = line.margin;
  const markerEnd = line.column + marker.length;
  advance(line, marker.length);
  line.margin = isBlank(line) || line.column - markerEnd > CODE_INDENT ? markerEnd + 1 : line.column;
  return line.margin - outer;
}

/** Starts a fence, a heading, a rule or HTML; `false` if the line is none of these. */
function startLeaf(line: Line, rest: string, inParagraph: boolean, blocks: MarkdownBlock[]): Open | false {
  switch (rest[0]) {
    case "`":
    case "~": {
      const marker = FENCE.exec(rest)?.[0];
      return marker ? { kind: "fence", marker } : false;
    }
    case "#": {
      const marker = HEADING.exec(rest)?.[0];
      if (!marker) return false;
      addBlock(blocks, "heading", line.at + marker.length, line.end);
      return undefined;
    }
    case "<": {
      const html = htmlBlockAt(rest, inParagraph);
      if (!html) return false;
      const block = addBlock(blocks, html.closer ? "raw" : "html", line.at, line.end);
      return continueHtml(line, { kind: "html", block, closer: html.closer });
    }
    default:
      return RULE.test(rest) ? undefined : false;
  }
}

function continueHtml(line: Line, open: Open & { kind: "html" }): Open {
  if (!open.closer && isBlank(line)) return undefined;
  open.block.end = line.end;
  return open.closer?.test(restOf(line)) ? undefined : open;
}

function closesFence(line: Line, marker: string): boolean {
  return !isIndented(line) && line.text.startsWith(marker, line.at) && /^(?:`+|~+)[ \t]*$/.test(restOf(line));
}

function addBlock(blocks: MarkdownBlock[], kind: MarkdownBlock["kind"], start: number, end: number): MarkdownBlock {
  const block = { kind, start, end };
  blocks.push(block);
  return block;
}

function takeQuote(line: Line): void {
  const markerEnd = line.column + 1;
  advance(line, 1);
  line.margin = Math.min(line.column, markerEnd + 1);
}

/** Steps over `length` characters and the white space after them. */
function advance(line: Line, length: number): void {
  line.column += length;
  for (line.at += length; line.at < line.end; line.at++) {
    const character = line.text[line.at];
    if (character === " ") line.column++;
    else if (character === "\t") line.column += 4 - (line.column % 4);
    else break;
  }
}

function restOf(line: Line): string {
  return line.text.slice(line.at, line.end);
}

function isBlank(line: Line): boolean {
  return line.at >= line.end;
}

function isIndented(line: Line): boolean {
  return line.column - line.margin >= CODE_INDENT;
}
