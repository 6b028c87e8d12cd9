/** A block is a run of lines between two marker lines, in a text file that is otherwise someone else's. */
import { type ContextsError, problemError } from "./error.js";

export interface Markers {
  readonly begin: string;
  readonly end: string;
  /** For a first line that varies, or a file in which a marker can be quoted. Called on each line outside a block. */
  readonly isBegin?: (line: string) => boolean;
  /** Called on each line outside a block, where an end marker has lost its beginning. */
  readonly isStrayEnd?: (line: string) => boolean;
}

/** Offsets in the text. `start` to `end` includes the marker lines, and `body` is what lies between them. */
export interface Block {
  readonly start: number;
  readonly end: number;
  readonly body: string;
}

export function eolOf(text: string): "\n" | "\r\n" {
  return text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
}

function unpaired(file: string, line: number, found: string, lacking: string): ContextsError {
  const hint = "put the missing line back, or delete the block with its remaining marker";
  return problemError("edited", [{ file, line, message: `\`${found}\` has no matching \`${lacking}\``, hint }]);
}

/** A marker without its partner is an error, because the rest of the file may be the user's. */
export function findBlocks(file: string, text: string, markers: Markers): Block[] {
  const { begin, end, isBegin = (line) => line === begin, isStrayEnd = (line) => line === end } = markers;
  const blocks: Block[] = [];
  let open: { readonly number: number; readonly start: number; readonly bodyStart: number } | undefined;
  let offset = text.startsWith("\ufeff") ? 1 : 0;
  const lines = text.slice(offset).split(/(?<=\n)/);
  for (const [index, whole] of lines.entries()) {
    const [line, next] = [whole.trimEnd(), offset + whole.length];
    if (open && line === end) {
      blocks.push({ start: open.start, end: next, body: text.slice(open.bodyStart, offset) });
      open = undefined;
    } else if (open) {
      if (line === begin) throw unpaired(file, open.number, begin, end);
    } else if (isBegin(line)) open = { number: index + 1, start: offset, bodyStart: next };
    else if (isStrayEnd(line)) throw unpaired(file, index + 1, end, begin);
    offset = next;
  }
  if (open) throw unpaired(file, open.number, begin, end);
  return blocks;
}

/** `body` is whole lines that end in LF. The block takes the line ends of `text`. */
export function formatBlock(text: string, { begin, end }: Markers, body: string): string {
  return `${begin}\n${body}${end}\n`.replaceAll("\n", eolOf(text));
}

export function replaceBlock(text: string, { start, end }: Pick<Block, "start" | "end">, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

/** Puts a formatted block at an offset, on a line of its own. */
export function insertBlock(text: string, offset: number, block: string): string {
  const lacksEol = /[^\n\ufeff]$/.test(text.slice(0, offset));
  return replaceBlock(text, { start: offset, end: offset }, (lacksEol ? eolOf(text) : "") + block);
}
