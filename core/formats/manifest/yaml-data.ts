/** YAML as ordered data, and that data as we print it. */
import { Document, Lexer, parse, Scalar, visit } from "yaml";
import { LIMITS } from "../../base/limits.js";

/** Maps keep their order, which an object does not for a key such as `2024`. */
export type Data = string | number | boolean | Data[] | Map<string, Data>;

const LONGEST_INLINE_LIST = 6;

/** A deep copy that shares nothing, as aliases would. */
export function toData(value: unknown): Data {
  if (Array.isArray(value)) return value.map(toData);
  if (typeof value !== "object" || value === null) return (value ?? "") as Data;
  const entries: [string, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
  return new Map(entries.flatMap(([key, item]) => (item === undefined ? [] : [[key, toData(item)] as const])));
}

export function dataOf(document: Document): Data {
  return toData(document.toJS({ mapAsMap: true, maxAliasCount: LIMITS.aliases }));
}

/** Scalars are compared as text, which is how they are read. */
export function isSame(a: Data | undefined, b: Data | undefined): boolean {
  if (a instanceof Map) {
    return b instanceof Map && a.size === b.size && [...a].every(([key, item]) => isSame(item, b.get(key)));
  }
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => isSame(item, b[i]));
  return a === undefined || b === undefined || typeof b === "object" ? a === b : String(a) === String(b);
}

/** Whether other YAML readers would take this text for a number, a boolean or null. */
function isAmbiguous(text: unknown): boolean {
  return (
    typeof text === "string" && /^[\w.+~-]+$/.test(text) && text !== "-" && parse(text, { version: "1.1" }) !== text
  );
}

function print(data: Data, indent: number, isInline: boolean): string {
  const document = new Document(data, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, scalar) {
      if (isAmbiguous(scalar.value)) scalar.type = Scalar.QUOTE_DOUBLE;
    },
    Seq(_, list) {
      list.flow = isInline || list.items.length <= LONGEST_INLINE_LIST;
    },
  });
  return document.toString({ indent, lineWidth: 0, flowCollectionPadding: false }).trimEnd();
}

export function printBlock(data: Data, indent: number): string[] {
  return print(data, indent, false).split("\n");
}

/** On one line, and safe between brackets. */
export function printInline(data: Data): string {
  return print([data], 2, true).slice(1, -1);
}

export function commentsIn(text: string): string[] {
  return [...new Lexer().lex(text)].filter((token) => token.startsWith("#"));
}
