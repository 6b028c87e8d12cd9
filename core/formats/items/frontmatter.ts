/** The frontmatter of a skill, rule, command or subagent, read as forgivingly as the tools read it. */
import { type Document, parseDocument } from "yaml";
import { ContextsError, describeProblem, lineAt } from "../../base/error.js";
import { LIMITS } from "../../base/limits.js";
import { isObject } from "../../base/records.js";
import { splitCommas } from "../tree/yaml-value.js";

export type Fields = Readonly<Record<string, unknown>>;

export interface MarkdownFile {
  readonly fields: Fields;
  readonly body: string;
  /** The text that `fields` were read from. */
  readonly frontmatter?: string;
}

/** The parser needs seconds and much memory for a longer text that is deeply nested. */
const LONGEST_YAML = 65_536;
const OPENING = /^\s*---[^\S\n]*\n/;
const CLOSING = /^---[^\S\n]*(?:\n+|(?![^]))/m;
/** OpenCode's parser takes a word after the dashes for a language, and runs `js`. */
const OTHER_LANGUAGE = /^---[^\S\n]*([a-z]+)[^\S\n]*\n/i;
/** A line whose value is plain text in any reading. Most files have no others, and are spared the YAML parser. */
const PLAIN_LINE = /^([\w-]+): +(?!(?:true|false|null) *$)(?!.*(?:#|:\s|:$))([a-z].*)$/i;
const ONE_LINE_VALUE = /^([\w-]+):[ \t]+(\S.*)$/gm;

export function invalidItem(file: string, line: number | undefined, message: string): ContextsError {
  const problem = {
    file,
    line,
    message,
    hint: "nothing was changed; leave that item out with `--only`, or ask its authors to correct it",
  };
  return new ContextsError("invalid-source", describeProblem(problem), { hint: problem.hint, problems: [problem] });
}

/** An error of a parser. It also names a character of the line that only looks like the right one. */
export function invalidSyntax(file: string, text: string, line: number, message: string, firstLine = 1): ContextsError {
  const [lookalike] = /[\u00a0“”‘’]/.exec(text.split("\n")[line - 1] ?? "") ?? [];
  const cause = lookalike === "\u00a0" ? "a no-break space" : "a curly quote";
  return invalidItem(file, firstLine - 1 + line, lookalike ? `${message}; the line holds ${cause}` : message);
}

export const withLineFeeds = (text: string): string => text.replaceAll(/\r\n?/g, "\n");

const parseYaml = (text: string): Document.Parsed =>
  parseDocument(text, { uniqueKeys: false, merge: true, prettyErrors: false, logLevel: "silent" });

/** A value that starts with a star is an alias only if it is one word, and there is such an anchor. */
function isSound(text: string, document: Document.Parsed, whole = text): boolean {
  const starred = [...text.matchAll(/^[\w-]+:[ \t]+\*(.*)/gm)];
  return (
    document.errors.length === 0 && starred.every(([, name = ""]) => /^\w+$/.test(name) && whole.includes(`&${name}`))
  );
}

/** `firstLine` is the number that the text's first line has in its file. */
export function parseYamlFields(file: string, text: string, firstLine = 1): Fields {
  if (text.length > LONGEST_YAML) throw invalidItem(file, firstLine, "this YAML is longer than 65,536 characters");
  // People write `description: Use it: now` and `globs: *.ts`, and the tools take those as text.
  const quoted = (): string =>
    text.replaceAll(ONE_LINE_VALUE, (line, key: string, value: string) =>
      isSound(line, parseYaml(line), text) || (/^[[{"']/.test(value) && !/[\]}"']$/.test(value.trim()))
        ? line
        : `${key}: ${JSON.stringify(value.trim())}`,
    );
  const asWritten = parseYaml(text);
  const source = isSound(text, asWritten) ? text : quoted();
  const document = source === text ? asWritten : parseYaml(source);
  const [error] = document.errors;
  if (error) {
    throw invalidSyntax(file, source, lineAt(source, error.pos[0]), `not valid YAML: ${error.message}`, firstLine);
  }
  try {
    const data: unknown = document.toJS({ maxAliasCount: LIMITS.aliases }) ?? {};
    // The copy refuses a value that holds itself, which no tool could be given.
    if (isObject(data)) return JSON.parse(JSON.stringify(data));
  } catch (cause) {
    throw invalidItem(file, firstLine, `not valid YAML: ${(cause as Error).message.split("\n")[0]}`);
  }
  throw invalidSyntax(file, source, 1, "this is not a map of keys and values", firstLine);
}

export function parseMarkdownFile(file: string, written: string): MarkdownFile {
  const text = withLineFeeds(written);
  const [, language] = OTHER_LANGUAGE.exec(text) ?? [];
  if (language) throw invalidItem(file, 1, `the frontmatter must open with \`---\` alone, without \`${language}\``);
  const [opening] = OPENING.exec(text) ?? [];
  if (opening === undefined) return { fields: {}, body: text };
  const rest = text.slice(opening.length);
  const closing = CLOSING.exec(rest);
  if (!closing) {
    if (rest.includes(":")) throw invalidItem(file, 1, "the frontmatter has no closing `---`");
    return { fields: {}, body: text };
  }
  const frontmatter = rest.slice(0, closing.index);
  const lines = frontmatter.split("\n").flatMap((line) => (line === "" ? [] : [PLAIN_LINE.exec(line)]));
  const fields = lines.every(Boolean)
    ? Object.fromEntries(lines.map((match) => [match?.[1], match?.[2]?.trimEnd()]))
    : parseYamlFields(file, frontmatter, lineAt(text, opening.length));
  return { fields, body: rest.slice(closing.index + closing[0].length), frontmatter };
}

/** YAML reads `name: 2026` as a number, and `argument-hint: [file]` as a list. */
export function textField(value: unknown): string | undefined {
  if (Array.isArray(value)) return `[${value.map((entry) => textField(entry) ?? JSON.stringify(entry)).join(", ")}]`;
  return ["string", "number", "boolean"].includes(typeof value) ? String(value as string).trim() : undefined;
}

/** A list, or one text with commas. Editors turn quotes into curly ones, which YAML takes for a part of the value. */
export function listField(value: unknown): string[] | undefined {
  if (typeof value !== "string" && !Array.isArray(value)) return undefined;
  const entries = Array.isArray(value) ? value.flatMap((entry) => textField(entry) ?? []) : splitCommas(value);
  return entries.map((entry) => entry.replaceAll(/^[“‘]|[”’]$/g, ""));
}
