/**
 * Finds what keeps a node's `owners`, `paths` or `decisionLocksCode` from being read as its author meant them. The
 * parser makes the best of any text, and a pinned commit must go on meaning what it meant, so these checks stand apart.
 */
import { distance } from "fastest-levenshtein";
import { lineAt } from "../../base/error.js";
import { splitAtFences } from "../markdown/fences.js";
import type { NodeText } from "./frontmatter.js";
import { isKnownKey, type Note } from "./meta.js";

export interface Fault {
  readonly code: Note["code"] | "misspelt-key";
  readonly line: number;
  readonly message: string;
  readonly hint?: string;
}

/** These decide who may change which code. Without one of them, a contract would allow more than was meant. */
const POLICY_KEYS: readonly string[] = ["owners", "paths", "decisionLocksCode"];

/** A line that was meant for a `---`: too short or long, changed by a word processor, or that of TOML. */
const FENCE = /^[\s\p{Cf}]*(?:[-+]{2}|[—–])[-+—–]*\s*(?:ya?ml\s*|#.*)?$/u;
const KEY_LINE = /^[\s\p{Cf}]*(?:-{3}\s*)?["']?([\w-]+)["']?\s*[:=]/u;
/** What people and tools put above frontmatter: white space, invisible characters and comments. */
const PREAMBLE = /^(?:[\s\p{Cf}]|<!--[^]*?-->){0,4096}/u;
/** A heading that was typed above it, or the code fence that it was pasted with. */
const LEAD = /^(?:#{1,6} |`{3}|~{3}).*\s*/;
const LINES_OF_FRONTMATTER = 200;

const PATH_FAULTS: readonly (readonly [pattern: RegExp, fault: string])[] = [
  [/^[“”„‘’‚«»‹›]|[“”„‘’‚«»‹›]$/, 'has curly quotes; write straight ones (`"`), or none'],
  [/^["'`]|["'`]$/, "has a quote or backtick that would be part of the path"],
  [/[\p{Cf}\u00a0]/u, "holds an invisible character"],
  [/^(?:[-–—•]|[*+]\s|[&!]\S*\s)|^[^[]*\]/, "has a stray list marker or bracket"],
  [/[,;]\s|[，；、]|[,;]$/, "looks like several paths"],
];

function policyKeyOf(word: string | undefined): string | undefined {
  return POLICY_KEYS.find((key) => key.toLowerCase() === word?.toLowerCase());
}

/** A line of the frontmatter, with the key that starts on it or is the nearest above it. */
interface HeadLine {
  readonly written: string;
  readonly under: { readonly key: string; readonly line: number } | undefined;
}

function linesOfHead({ head, fields }: NodeText): HeadLine[] {
  const starts = new Map([...fields].map(([key, { line }]) => [line, { key, line }]));
  let under: HeadLine["under"];
  return head.split("\n").map((written, index) => {
    under = starts.get(index + 1) ?? under;
    return { written, under };
  });
}

/** The parser's own notes that concern one of our keys. A line that it cannot read may be the rest of a value. */
function policyNotes({ notes, fields, body }: NodeText, lines: readonly HeadLine[]): Note[] {
  return notes.filter(({ code, line }) => {
    if (code === "old-dialect") return false;
    if (code === "unclosed-frontmatter") {
      const prose = splitAtFences(body).filter(({ kind }) => kind === "prose");
      const keysBelow = prose.flatMap(({ text }) => text.split("\n").map((one) => KEY_LINE.exec(one)?.[1]));
      return [...fields.keys(), ...keysBelow].some(policyKeyOf);
    }
    const { written = "", under } = lines[line - 1] ?? {};
    return [under?.key, /\w+/.exec(written)?.[0]].some(policyKeyOf);
  });
}

/** A key that is indented too far becomes part of the value above it, which is then not valid YAML. */
function indentedKeys({ notes, fields }: NodeText, lines: readonly HeadLine[]): Fault[] {
  const noted = new Set(notes.map(({ line }) => line));
  return lines.flatMap(({ written, under }, index): Fault[] => {
    const key = /^[ \t]/.test(written) ? policyKeyOf(KEY_LINE.exec(written)?.[1]) : undefined;
    if (!key || fields.has(key) || !under || !noted.has(under.line)) return [];
    const message = `\`${key}\` is indented, so it is read as part of \`${under.key}\``;
    return [{ code: "unreadable-line", line: index + 1, message, hint: "line it up with the other keys" }];
  });
}

const lettersOf = (key: string): string => key.toLowerCase().replaceAll(/[^a-z]/g, "");
const sorted = (letters: string): string => letters.split("").sort().join("");

/** Any other key is allowed, so only the nearest misses count: one letter in six, or letters in the wrong order. */
function isMisspelling(written: string, key: string): boolean {
  const [typed, meant] = [lettersOf(written), lettersOf(key)];
  return distance(typed, meant) <= Math.round(meant.length / 6) || sorted(typed) === sorted(meant);
}

function misspeltKeys({ fields }: NodeText): Fault[] {
  return [...fields].flatMap(([written, { line }]): Fault[] => {
    if (isKnownKey(written)) return [];
    const key = POLICY_KEYS.find((known) => !fields.has(known) && isMisspelling(written, known));
    if (!key) return [];
    const hint = `did you mean \`${key}\`? If not, add an empty \`${key}:\` beside it`;
    return [{ code: "misspelt-key", line, message: `\`${written}\` has no meaning here`, hint }];
  });
}

/** A path may hold almost any character, so a slip reads as a folder that no project has. Straight quotes allow it. */
function mistypedPaths({ fields, meta, head }: NodeText): Fault[] {
  const field = fields.get("paths");
  if (!field) return [];
  const written = head.slice(field.valueStart, field.end);
  return meta.paths.flatMap((path): Fault[] => {
    if (written.includes(`"${path}"`) || written.includes(`'${path}'`)) return [];
    const isFolded = /\s/.test(path) && !written.includes(path);
    const fault = PATH_FAULTS.find(([pattern]) => pattern.test(path))?.[1] ?? (isFolded && "runs over several lines");
    if (!fault) return [];
    const line = lineAt(head, field.valueStart + Math.max(written.indexOf(path), 0));
    const message = `the path ${JSON.stringify(path)} ${fault}`;
    return [{ code: "unreadable-value", line, message, hint: 'write `paths` as a list such as `[api, "web/**"]`' }];
  });
}

function whyMisplaced({ frontmatter, body }: NodeText, start: number, opener: string): [cause: string, hint: string] {
  if (frontmatter === "closed") return ["it comes after the closing `---`", "move its keys above that line"];
  if (/\r(?!\n)/.test(body)) return ["its lines end in CR alone", "save it with LF or CRLF line ends"];
  if (opener.trimEnd() !== "---") return ["it does not open with a line of `---`", "put it between two such lines"];
  if (start > 0) return ["it does not start the file", "remove all that comes before `---`, blank lines too"];
  return ["its lines are not `key: value`", "write each key as in `owners: [ada]`"];
}

/** Frontmatter with one of `keys` that opens the body, and so is taken for text. Further down, it is an example. */
export function misplacedFrontmatter(text: NodeText, keys: readonly string[]): Fault[] {
  const { frontmatter, fields, body, bodyLine } = text;
  if (frontmatter === "unclosed") return [];
  const preamble = PREAMBLE.exec(body)?.[0].length ?? 0;
  const lead = frontmatter === "absent" ? (LEAD.exec(body.slice(preamble))?.[0].length ?? 0) : 0;
  const start = preamble + lead;
  const [opener = ""] = /^.*/.exec(body.slice(start)) ?? [];
  const isFenced = FENCE.test(opener);
  if (!isFenced && (lead > 0 || !KEY_LINE.test(opener))) return [];

  const lines = body.slice(start).split(/\r\n?|\n/, LINES_OF_FRONTMATTER);
  const rest = lines.slice(Number(isFenced));
  // Prose ends it: a line that is no key, no part of a value, no comment and not blank.
  const end = rest.findIndex((line) => FENCE.test(line) || !(KEY_LINE.test(line) || /^(?:[\s#\]-]|$)/.test(line)));
  const written = rest
    .slice(0, end < 0 ? undefined : end)
    .map((line) => !/^\s{4}/.test(line) && KEY_LINE.exec(line)?.[1]);
  // Without a fence on both sides, `Owners: Ada and Bob` is a sentence.
  const isEnclosed = isFenced && FENCE.test(rest[end] ?? "");
  const isLost = (key: string): boolean =>
    !fields.has(key) &&
    written.some((word) => word && (isEnclosed ? lettersOf(word) === lettersOf(key) : word === key));
  if (!keys.some(isLost)) return [];
  const [cause, hint] = whyMisplaced(text, start, opener);
  const line = bodyLine - 1 + lineAt(body, start);
  return [{ code: "unreadable-line", line, message: `the frontmatter is read as text, because ${cause}`, hint }];
}

/** From top to bottom. */
export function policyFaults(text: NodeText): Fault[] {
  const lines = text.notes.length > 0 ? linesOfHead(text) : [];
  return [
    ...policyNotes(text, lines),
    ...indentedKeys(text, lines),
    ...misspeltKeys(text),
    ...mistypedPaths(text),
    ...misplacedFrontmatter(text, POLICY_KEYS),
  ].sort((a, b) => a.line - b.line);
}
