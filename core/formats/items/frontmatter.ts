/** The frontmatter of a skill, rule, command or subagent, read as forgivingly as the tools read it. */
import { parseDocument } from "yaml";
import { ContextsError, describeProblem, lineAt } from "../../base/error.js";
import { LIMITS } from "../../base/limits.js";
import { isObject } from "../../base/records.js";
import { splitCommas } from "../tree/yaml-value.js";

export type Fields = Readonly<Record<string, unknown>>;

export interface MarkdownFile {
  readonly fields: Fields;
  readonly body: string;
}

const FRONTMATTER = /^---[ \t]*\n((?:[^\n]*\n)*?)---[ \t]*(?:\n+|$)/;
/** A line whose value is plain text in any reading. Most files have no others, and are spared the YAML parser. */
const PLAIN_LINE = /^([\w-]+): +(?!(?:true|false|null)$)([a-z](?:[^:#]|:(?=\S))*?) *$/i;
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

const isValidYaml = (text: string): boolean => parseDocument(text).errors.length === 0 && !/^[\w-]+:\s+\*/.test(text);

/** `firstLine` is the number that the text's first line has in its file. */
export function parseYamlFields(file: string, text: string, firstLine = 1): Fields {
  // People write `description: Use it: now` and `globs: *.ts`, and the tools take those as text.
  const quoted = (): string =>
    text.replaceAll(ONE_LINE_VALUE, (line, key: string, value: string) =>
      isValidYaml(line) || (/^[[{"']/.test(value) && !/[\]}"']$/.test(value.trim()))
        ? line
        : `${key}: ${JSON.stringify(value.trim())}`,
    );
  const asWritten = parseDocument(text, { uniqueKeys: false });
  const isSound = asWritten.errors.length === 0 && !/^[\w-]+:\s+\*/m.test(text);
  const source = isSound ? text : quoted();
  const document = isSound ? asWritten : parseDocument(source, { uniqueKeys: false });
  const [error] = document.errors;
  if (error) {
    throw invalidItem(
      file,
      firstLine - 1 + lineAt(source, error.pos[0]),
      `not valid YAML: ${error.message.replace(/ at line [^]*/, "")}`,
    );
  }
  try {
    const data: unknown = document.toJS({ maxAliasCount: LIMITS.aliases }) ?? {};
    if (isObject(data)) return data;
  } catch (cause) {
    throw invalidItem(file, firstLine, `not valid YAML: ${(cause as Error).message}`);
  }
  throw invalidItem(file, firstLine, "this is not a map of keys and values");
}

export function parseMarkdownFile(file: string, written: string): MarkdownFile {
  const text = written.replaceAll("\r\n", "\n");
  const [head, yaml = ""] = FRONTMATTER.exec(text) ?? [];
  if (head === undefined) {
    if (/^---[ \t]*\n[\w-]+:/.test(text)) throw invalidItem(file, 1, "the frontmatter has no closing `---`");
    return { fields: {}, body: text };
  }
  const lines = yaml.split("\n").flatMap((line) => (line === "" ? [] : [PLAIN_LINE.exec(line)]));
  const fields = lines.every(Boolean)
    ? Object.fromEntries(lines.map((match) => [match?.[1], match?.[2]]))
    : parseYamlFields(file, yaml, 2);
  return { fields, body: text.slice(head.length) };
}

/** YAML reads `name: 2026` as a number, and `argument-hint: [file]` as a list. */
export function textField(value: unknown): string | undefined {
  if (Array.isArray(value)) return `[${value.join(", ")}]`;
  return ["string", "number", "boolean"].includes(typeof value) ? String(value as string).trim() : undefined;
}

/** A list, or one text with commas. */
export function listField(value: unknown): string[] | undefined {
  if (Array.isArray(value)) return value.flatMap((entry) => textField(entry) ?? []);
  return typeof value === "string" ? splitCommas(value) : undefined;
}
