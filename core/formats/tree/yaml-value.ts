/**
 * Reads the value of one frontmatter key. Valid YAML means what it means under the failsafe schema, so `2026` is text.
 * What YAML rejects but has one plain meaning, such as `[@a]` or `Auth: the plan`, is read too and marked `loose`.
 */

export type Value =
  | { readonly kind: "text"; readonly text: string; readonly loose: boolean }
  | { readonly kind: "list"; readonly items: readonly string[]; readonly loose: boolean }
  /** `nested` holds maps or lists, which no key of ours takes. */
  | { readonly kind: "empty" | "nested" | "unreadable" };

const NOT_PLAIN = /^(?:[@`*%,&!|>"'[\]{}]|[-?](?:\s|$))|:(?:\s|$)/;
const MAP_ENTRY = /^[^\s"'[{][^\n]*?:(?:\s|$)/;
const ITEM = /^-(?:\s|$)/;
const BLOCK_HEADER = /^([|>])([+-]?)([1-9]?)([+-]?)(?:[ \t]+#.*|[ \t]*)$/;
const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(000[\da-fA-F]{5}|0010[\da-fA-F]{4})|\n[ \t]*|(.))/g;
/** Each letter of the first stands for the character at the same place in the second. */
const ESCAPE_LETTERS = '0abtnvfreN_LP \t"/\\';
const ESCAPED = '\0\x07\b\t\n\v\f\r\x1b\x85\xa0\u2028\u2029 \t"/\\';

/** `written` is all that follows the colon, with LF line ends; `indent` is that of the key. */
export function readValue(written: string, indent: number): Value {
  const start = skipBlanks(written, 0);
  const text = written.slice(start);
  if (!written.slice(0, start).includes("\n")) return readInline(text, indent);
  if (ITEM.test(text)) return readBlockList(written.slice(written.lastIndexOf("\n", start) + 1));
  return MAP_ENTRY.test(withoutComment(text)) ? { kind: "nested" } : readInline(text, indent);
}

/** Splits at the commas that are outside braces, so that a glob such as `src/{a,b}` stays whole. */
export function splitCommas(text: string): string[] {
  const parts = text.match(/(?:\{[^{}]*\}|[^,]){1,4096}/g) ?? [];
  return parts.map((part) => part.trim()).filter(Boolean);
}

function readInline(text: string, indent: number): Value {
  if (text === "") return { kind: "empty" };
  if (text.startsWith("|") || text.startsWith(">")) {
    const [first = "", ...lines] = text.split("\n");
    const header = BLOCK_HEADER.exec(first);
    if (header) return { kind: "text", text: readBlockScalar(header, lines, indent), loose: false };
  }
  if (text.startsWith("[")) return readFlowList(text) ?? readPlain(text);
  if (/^\{(?:\s*\}|[^{}]*:)/.test(text)) return { kind: "nested" };
  if (!isQuote(text[0])) return readPlain(text);
  const end = quoteEnd(text, 0);
  if (end === undefined) return { kind: "unreadable" };
  if (skipBlanks(text, end) < text.length) return readPlain(text);
  return { kind: "text", text: unquote(text.slice(0, end)), loose: false };
}

function readPlain(written: string): Value {
  const text = fold(written.split("\n").map(withoutComment).join("\n").trim());
  return { kind: "text", text, loose: NOT_PLAIN.test(text) };
}

/** Undefined if more text follows the list, as in `[Draft] Payments`. */
function readFlowList(text: string): Value | undefined {
  const items: string[] = [];
  let loose = false;
  let at = skipBlanks(text, 1);
  while (text[at] !== "]") {
    const quoted = isQuote(text[at]);
    const end = quoted ? quoteEnd(text, at) : flowItemEnd(text, at);
    if (end === undefined) return { kind: "unreadable" };
    const item = quoted ? unquote(text.slice(at, end)) : fold(text.slice(at, end).trim());
    if (!quoted && (item.startsWith("[") || /:(?:\s|$)/.test(item))) return { kind: "nested" };
    if (quoted || item !== "") items.push(item);
    loose ||= !quoted && (item === "" || NOT_PLAIN.test(item) || /[[{]/.test(item));
    at = skipBlanks(text, end);
    if (text[at] === ",") at = skipBlanks(text, at + 1);
    else if (text[at] !== "]") return { kind: "unreadable" };
  }
  return skipBlanks(text, at + 1) === text.length ? { kind: "list", items, loose } : undefined;
}

function flowItemEnd(text: string, start: number): number | undefined {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (depth === 0 && (character === "," || character === "]")) return at;
    if (character === "#" && text.charAt(at - 1) <= " ") return at;
    if (character === "[" || character === "{") depth++;
    else if (character === "]" || character === "}") depth--;
  }
  return undefined;
}

function readBlockList(written: string): Value {
  const indent = indentOf(written);
  const entries: string[] = [];
  let loose = false;
  let inScalar = false;
  for (const line of written.split("\n")) {
    const content = line.trimStart();
    // An item that is out of line is still an item, unless it is part of the quoted or block text above it.
    const isItem = ITEM.test(content) && (indentOf(line) <= indent || !inScalar);
    if (isItem) inScalar = /^-\s+["'|>]/.test(content);
    if (isItem) entries.push(content.slice(1));
    else entries[entries.length - 1] += `\n${line}`;
    loose ||= isItem && (indentOf(line) !== indent || line.startsWith("\t"));
  }
  const items: string[] = [];
  for (const entry of entries) {
    const text = entry.slice(skipBlanks(entry, 0));
    if (ITEM.test(text) || MAP_ENTRY.test(withoutComment(text))) return { kind: "nested" };
    const value = readInline(text, indent);
    if (value.kind === "empty") continue;
    if (value.kind !== "text") return { kind: value.kind === "unreadable" ? "unreadable" : "nested" };
    items.push(value.text);
    loose ||= value.loose;
  }
  return { kind: "list", items, loose };
}

function readBlockScalar([, style, before, digit, after]: RegExpExecArray, lines: string[], outer: number): string {
  const first = lines.find((line) => /[^ ]/.test(line)) ?? "";
  const indent = digit ? outer + Number(digit) : first.search(/[^ ]|$/);
  const kept = lines.filter((line) => !(indentOf(line) < indent && line.trimStart().startsWith("#")));
  const content = kept.map((line) => line.slice(Math.min(indent, indentOf(line))));
  const length = content.findLastIndex((line) => line !== "") + 1;
  let text = content.slice(0, length).join("\n");
  // A break folds only between two lines that are not indented further.
  if (style === ">") text = text.replace(/^([^ \t\n].*)\n(\n*)(?=[^ \t\n])/gm, (_, line, gap) => line + (gap || " "));
  const chomping = before || after;
  if (chomping === "-") return text;
  return text + "\n".repeat(Number(length > 0) + (chomping === "+" ? content.length - length : 0));
}

function quoteEnd(text: string, start: number): number | undefined {
  const quote = text[start];
  for (let at = start + 1; at < text.length; at++) {
    if (quote === '"' ? text[at] === "\\" : text.startsWith("''", at)) at++;
    else if (text[at] === quote) return at + 1;
  }
  return undefined;
}

function unquote(quoted: string): string {
  const inner = quoted.slice(1, -1);
  if (quoted.startsWith("'")) return fold(inner).replaceAll("''", "'");
  if (!inner.includes("\\")) return fold(inner);
  // Escapes are cut out first, because folding must neither touch an escaped break nor trim an escaped space.
  let text = "";
  let from = 0;
  for (const { 0: written, 1: x, 2: u, 3: wide, 4: letter, index } of inner.matchAll(ESCAPE)) {
    const hex = x ?? u ?? wide;
    text += fold(inner.slice(from, index));
    if (hex) text += String.fromCodePoint(Number.parseInt(hex, 16));
    else if (letter) text += ESCAPED[ESCAPE_LETTERS.indexOf(letter)] ?? written;
    from = index + written.length;
  }
  return text + fold(inner.slice(from));
}

/** One line break becomes a space, and several lose one. */
function fold(text: string): string {
  if (!text.includes("\n")) return text;
  return text.replace(/[ \t\n]+/g, (gap) => {
    const breaks = gap.split("\n").length - 1;
    return breaks === 0 ? gap : "\n".repeat(breaks - 1) || " ";
  });
}

/** Steps over white space and comments. */
function skipBlanks(text: string, from: number): number {
  let inComment = false;
  for (let at = from; at < text.length; at++) {
    const character = text[at];
    if (character === "#" || character === "\n") inComment = character === "#";
    else if (!inComment && character !== " " && character !== "\t") return at;
  }
  return text.length;
}

function withoutComment(line: string): string {
  return line.includes("#") ? line.slice(0, line.search(/(?:^|[ \t])#|$/)) : line;
}

function isQuote(character: string | undefined): boolean {
  return character === '"' || character === "'";
}

export function indentOf(line: string): number {
  return line.search(/[^ \t]|$/);
}
