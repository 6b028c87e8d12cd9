/**
 * Reads the value of one frontmatter key. `yaml` resolves each scalar, as text: `2026` is no number. Lists are split
 * here, because `yaml` rejects old dialects such as `[@a]` or `Auth: the plan`, which are read and marked `loose`.
 */
import { CST } from "yaml";

export type Value =
  | { readonly kind: "text"; readonly text: string; readonly loose: boolean }
  | { readonly kind: "list"; readonly items: readonly string[]; readonly loose: boolean }
  /** `nested` holds maps or lists, which no key of ours takes. */
  | { readonly kind: "empty" | "nested" | "unreadable" };

const NOT_PLAIN = /^(?:[@`*%,&!|>"'[\]{}]|[-?](?:\s|$))|:(?:\s|$)/;
const MAP_ENTRY = /^[^\s"'[{][^\n]*?:(?:\s|$)/;
const ITEM = /^-(?:\s|$)/;
const BLOCK_HEADER = /^([|>][+-]?[1-9]?[+-]?)(?:[ \t]+#.*|[ \t]*)$/;
/** An escaped backslash, or one that only looks like the start of a character code, as in `"C:\users"`. */
const LITERAL_BACKSLASH = /\\\\|\\(?=x(?!\p{AHex}{2})|u(?!\p{AHex}{4})|U(?!\p{AHex}{8}))/gu;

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
    const header = BLOCK_HEADER.exec(first)?.[1];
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

function readBlockScalar(header: string, lines: readonly string[], indent: number): string {
  const first = lines.find((line) => /[^ ]/.test(line)) ?? "";
  const digit = /\d/.exec(header)?.[0];
  const margin = digit ? indent + Number(digit) : first.search(/[^ ]|$/);
  const kept = lines.filter((line) => !(indentOf(line) < margin && line.trimStart().startsWith("#")));
  // A line that is indented too little, or with a tab, is lined up with the others.
  const source = kept.map((line) => ` ${line.slice(Math.min(margin, indentOf(line)))}\n`).join("");
  const marker = `${header.replace(/\d/, "")}1`;
  const props: CST.Token[] = [{ type: "block-scalar-header", offset: 0, indent: 0, source: marker }];
  return resolve({ type: "block-scalar", offset: 0, indent: 0, props, source });
}

function quoteEnd(text: string, start: number): number | undefined {
  const quote = text[start];
  for (let at = start + 1; at < text.length; at++) {
    if (quote === '"' ? text[at] === "\\" : text.startsWith("''", at)) at++;
    else if (text[at] === quote) return at + 1;
  }
  return undefined;
}

/** What `yaml` reports as an error, such as an unknown escape, stays as it is written. */
function resolve(token: CST.FlowScalar | CST.BlockScalar): string {
  return CST.resolveAsScalar(token, false, () => {}).value;
}

function unquote(source: string): string {
  if (source.startsWith("'")) return resolve({ type: "single-quoted-scalar", offset: 0, indent: 0, source });
  const escaped = source.replaceAll(LITERAL_BACKSLASH, "\\\\");
  return resolve({ type: "double-quoted-scalar", offset: 0, indent: 0, source: escaped });
}

function fold(source: string): string {
  return source.includes("\n") ? resolve({ type: "scalar", offset: 0, indent: 0, source }) : source;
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
  return line.slice(0, line.search(/(?:^|[ \t])#|$/));
}

function isQuote(character: string | undefined): boolean {
  return character === '"' || character === "'";
}

export function indentOf(line: string): number {
  return line.search(/[^ \t]|$/);
}
