/**
 * Splits a node into its frontmatter's fields and its body. Real trees hold frontmatter that is not valid YAML, and
 * the `yaml` package is too slow for 30,000 nodes, so this reads it by lines. It never throws: faults become notes.
 */
import { type Field, KEYS, type NodeMeta, type Note, readMeta } from "./meta.js";
import { indentOf, readValue } from "./yaml-value.js";

export interface NodeText {
  /** Every top-level key, as written. Of a repeated key, the last. */
  readonly fields: ReadonlyMap<string, Field>;
  /** What the keys that we know mean. */
  readonly meta: NodeMeta;
  readonly frontmatter: "closed" | "unclosed" | "absent";
  /** The text before `bodyOffset`, unchanged. */
  readonly head: string;
  /** The text from `bodyOffset` on, unchanged. */
  readonly body: string;
  readonly bodyOffset: number;
  readonly bodyLine: number;
  readonly notes: readonly Note[];
}

/** The start of a line. */
interface Position {
  readonly offset: number;
  readonly line: number;
}

interface Entry extends Position {
  readonly key: string;
  readonly indent: number;
  readonly valueStart: number;
  /** Without trailing blank lines and comments. */
  end: number;
  /** With them, because `|+` keeps blank lines. */
  reach: number;
  /** What may go on in lines that are not indented. */
  awaits: "items" | "bracket" | undefined;
}

interface Layout {
  readonly frontmatter: NodeText["frontmatter"];
  readonly entries: readonly Entry[];
  /** Lines that are neither a key nor part of a value. */
  readonly strays: readonly Position[];
  readonly body: Position;
}

const OPENER = /^\ufeff?---[ \t]*\r?\n/;
const CLOSER = /^(?:---|\.\.\.)[ \t]*$/;
const KEY = /^(?:"([^"]*)"[ \t]*|'([^']*)'[ \t]*|([\p{L}\p{N}_$][^:#]*)):/u;
const KNOWN = new Map<string, string>(KEYS.map((key) => [key.toLowerCase(), key]));

export function parseNodeText(text: string): NodeText {
  const { frontmatter, entries, strays, body } = findLayout(text);
  const notes: Note[] = strays.map(({ line }) => ({
    code: "unreadable-line",
    line,
    message: "this line of the frontmatter is not `key: value`",
  }));
  if (frontmatter === "unclosed") {
    notes.push({ code: "unclosed-frontmatter", line: 1, message: "the frontmatter has no closing `---`" });
  }
  const fields = new Map<string, Field>();
  for (const entry of entries) {
    const key = KNOWN.get(entry.key.toLowerCase()) ?? entry.key;
    const { line, offset: start, valueStart, end } = entry;
    const written = text.slice(valueStart, entry.reach).replaceAll("\r\n", "\n");
    const value = readValue(written, entry.indent);
    if (fields.has(key)) notes.push({ code: "duplicate-key", line, message: `\`${key}\` is given more than once` });
    if (key !== entry.key || /^\S/.test(written)) {
      notes.push({ code: "old-dialect", line, message: `this key is written \`${key}: \`` });
    } else if ("loose" in value && value.loose) {
      notes.push({ code: "old-dialect", line, message: `the value of \`${key}\` is not valid YAML` });
    }
    fields.set(key, { value, line, start, valueStart, end });
  }
  const meta = readMeta(fields, text, notes);
  // An old dialect promises a safe rewrite, which an unreadable value does not have.
  const unreadable = new Set(notes.filter(({ code }) => code === "unreadable-value").map(({ line }) => line));
  const kept = notes.filter(({ code, line }) => code !== "old-dialect" || !unreadable.has(line));
  return {
    fields,
    meta,
    frontmatter,
    head: text.slice(0, body.offset),
    body: text.slice(body.offset),
    bodyOffset: body.offset,
    bodyLine: body.line,
    notes: kept.sort((a, b) => a.line - b.line),
  };
}

/** A text may also open with a horizontal rule, and taking its prose for frontmatter would lose it. */
function findLayout(text: string): Layout {
  const opener = OPENER.exec(text)?.[0];
  if (opener) {
    const layout = readLines(text, opener.length);
    const { frontmatter, entries, strays, body } = layout;
    if (entries.some(({ key }) => KNOWN.has(key.toLowerCase()))) return layout;
    const isTidy = entries.length > 0 ? !/^\s/.test(text.charAt(opener.length)) : body.line === 3;
    if (frontmatter === "closed" && strays.length === 0 && isTidy) return layout;
  }
  const body = { offset: text.startsWith("\ufeff") ? 1 : 0, line: 1 };
  return { frontmatter: "absent", entries: [], strays: [], body };
}

function readLines(text: string, from: number): Layout {
  const entries: Entry[] = [];
  const strays: Position[] = [];
  // Where the body starts if no `---` closes the frontmatter: the first blank line or heading after a value.
  let gap: Position | undefined;
  let entry: Entry | undefined;
  let offset = from;
  let line = 2;
  for (let next = from; offset < text.length; offset = next, line++) {
    next = text.indexOf("\n", offset) + 1 || text.length;
    const end = next - (text[next - 1] === "\n" ? (text[next - 2] === "\r" ? 2 : 1) : 0);
    const written = text.slice(offset, end);
    if (CLOSER.test(written)) return { frontmatter: "closed", entries, strays, body: { offset: next, line: line + 1 } };
    const indent = indentOf(written);
    const content = written.slice(indent);
    const isInner = entry !== undefined && indent > entry.indent;
    if (content === "" || (content.startsWith("#") && !isInner)) {
      if (entry) entry.reach = end;
      if (entries.length > 0) gap ??= { offset, line };
      continue;
    }
    const isCode = entries.length === 0 && line > 2 && indent >= 4;
    const started = isInner || isCode ? undefined : startEntry(content, { offset, line }, indent);
    if (started) {
      entry = started;
      entries.push(entry);
    } else if (entry && (isInner || continues(entry, content))) {
      if (gap && gap.line > entry.line) gap = undefined;
      if (entry.awaits === "bracket" && content.includes("]")) entry.awaits = undefined;
      entry.end = entry.reach = end;
    } else if (gap || (entries.length === 0 && (strays.length > 0 || line > 2 || /^[`~]/.test(content)))) {
      // Prose: any `---` further down is a rule in the body.
      break;
    } else {
      strays.push({ offset, line });
      entry = undefined;
    }
  }
  const body = strays[0] ?? gap ?? { offset, line };
  const above = entries.filter((found) => found.line < body.line);
  for (const found of above) found.reach = found.end;
  return { frontmatter: "unclosed", entries: above, strays: [], body };
}

function startEntry(content: string, { offset, line }: Position, indent: number): Entry | undefined {
  const match = KEY.exec(content);
  if (!match) return undefined;
  const key = match[1] ?? match[2] ?? match[3]?.trimEnd() ?? "";
  const value = content.slice(match[0].length);
  if (/^\S/.test(value) && !KNOWN.has(key.toLowerCase())) return undefined;
  const awaits = /^\s*(?:#|$)/.test(value) ? "items" : /^\s*\[[^\]]*$/.test(value) ? "bracket" : undefined;
  const end = offset + indent + content.length;
  return { key, offset, line, indent, valueStart: end - value.length, end, reach: end, awaits };
}

function continues({ awaits }: Entry, content: string): boolean {
  return awaits === "bracket" || (awaits === "items" && /^(?:-(?:\s|$)|\])/.test(content));
}
