/** CommonMark's grammar for what follows a link's label. Each function reads within the text of one block. */

/** The destination as written is `start..end`; reading goes on at `next`. */
export interface LinkMatch {
  readonly start: number;
  readonly end: number;
  readonly next: number;
}

/** The limit of other parsers too; it keeps `[a]([a]([a](…` linear. */
const MAX_PARENTHESES = 32;
const ESCAPE = /\\([!-/:-@[-`{-~])/g;
/** A `>` at the start of a block's later line is the marker of the quote around it. */
const SPACE = /[ \t]*(?:\r?\n[ \t>]*)?/y;
const LINE_END = /[ \t]*(?:\r?\n[ \t>]*|$)/y;
/** `[^1]:` is a footnote on GitHub. */
const DEFINITION_LABEL = /\[(?!\^|\s*\])(?:[^\\[\]]|\\[^]){1,999}\]:/y;

/** `(destination "title")`, from just after its `(`. */
export function matchResource(text: string, from: number): LinkMatch | undefined {
  const start = skipSpace(text, from);
  const end = destinationEnd(text, start);
  if (end === undefined) return undefined;
  const close = skipSpace(text, titleEnd(text, end) ?? end);
  return text[close] === ")" ? { start, end, next: close + 1 } : undefined;
}

/** `[label]: destination "title"`, up to the start of the next line. */
export function matchDefinition(text: string, from: number): LinkMatch | undefined {
  const colon = matchEnd(DEFINITION_LABEL, text, from);
  if (colon === undefined) return undefined;
  const start = skipSpace(text, colon);
  const end = destinationEnd(text, start);
  if (end === undefined || end === start) return undefined;
  const next = matchEnd(LINE_END, text, titleEnd(text, end) ?? end) ?? matchEnd(LINE_END, text, end);
  return next === undefined ? undefined : { start, end, next };
}

export function unwrapDestination(written: string): string {
  const bare = written.startsWith("<") ? written.slice(1, -1) : written;
  return bare.replace(ESCAPE, "$1");
}

function destinationEnd(text: string, start: number): number | undefined {
  if (text[start] === "<") return closerEnd(text, start, ">", "<\n");
  let depth = 0;
  let at = start;
  for (; at < text.length; at++) {
    const character = text.charAt(at);
    if (character <= " " || character === "\x7f" || (character === ")" && depth === 0)) break;
    if (character === "\\" && text.charAt(at + 1) > " ") at++;
    else if (character === ")") depth--;
    else if (character === "(" && ++depth > MAX_PARENTHESES) return undefined;
  }
  return depth === 0 ? at : undefined;
}

function titleEnd(text: string, from: number): number | undefined {
  const start = skipSpace(text, from);
  const opener = text[start];
  if (start === from) return undefined;
  if (opener === "(") return closerEnd(text, start, ")", "(");
  return opener === '"' || opener === "'" ? closerEnd(text, start, opener, "") : undefined;
}

function closerEnd(text: string, start: number, closer: string, forbidden: string): number | undefined {
  for (let at = start + 1; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === closer) return at + 1;
    if (forbidden.includes(character)) break;
    if (character === "\\" && text.charAt(at + 1) > " ") at++;
  }
  return undefined;
}

function skipSpace(text: string, from: number): number {
  return matchEnd(SPACE, text, from) ?? from;
}

function matchEnd(sticky: RegExp, text: string, from: number): number | undefined {
  sticky.lastIndex = from;
  return sticky.test(text) ? sticky.lastIndex : undefined;
}
