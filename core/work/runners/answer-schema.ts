/** Fits an agent's answer to the JSON Schema that it was given. */
import type { ErrorObject } from "ajv";
import { isObject } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";

/** The part of JSON Schema that describes an answer. */
export interface AnswerSchema {
  readonly type?: string | readonly string[];
  readonly description?: string;
  readonly enum?: readonly unknown[];
  readonly properties?: Readonly<Record<string, AnswerSchema>>;
  readonly required?: readonly string[];
  readonly items?: AnswerSchema;
  readonly const?: unknown;
  readonly anyOf?: readonly AnswerSchema[];
  readonly oneOf?: readonly AnswerSchema[];
  readonly $ref?: string;
  readonly $defs?: Readonly<Record<string, AnswerSchema>>;
  readonly definitions?: Readonly<Record<string, AnswerSchema>>;
  readonly maxItems?: number;
  readonly maxLength?: number;
}

/** It never cuts inside a run of ASCII characters, because a part of a secret is no longer recognised as one. */
function clip(text: string, most = Number.POSITIVE_INFINITY): string {
  return text.length > most ? `${text.slice(0, most - 1).replace(/(?<![!-~])[!-~]+$|[\ud800-\udbff]$/, "")}…` : text;
}

/** Drops unknown keys and nulls, clips texts and lists, and reads a word in any letter case. */
export function fitToSchema(value: unknown, shape: AnswerSchema): unknown {
  const { properties, items } = shape;
  if (properties && isObject(value)) {
    const known = Object.entries(properties).filter(([key]) => value[key] !== undefined && value[key] !== null);
    return Object.fromEntries(known.map(([key, inner]) => [key, fitToSchema(value[key], inner)]));
  }
  if (items && Array.isArray(value)) return value.slice(0, shape.maxItems).map((item) => fitToSchema(item, items));
  if (typeof value !== "string") return value;
  const text = value.trim();
  if (items?.type === "string") return text ? [fitToSchema(text, items)] : [];
  if (shape.type === "integer" && /^\d+$/.test(text)) return Number(text);
  return shape.enum?.find((word) => String(word).toLowerCase() === text.toLowerCase()) ?? clip(text, shape.maxLength);
}

export function describeSchema({ instancePath, keyword, params, message }: ErrorObject): string {
  const place = instancePath ? `\`${instancePath.slice(1).replaceAll("/", ".")}\` in the result` : "the result";
  if (keyword === "required") return `${place} has no \`${params.missingProperty}\``;
  return `${place} ${keyword === "enum" ? `must be one of ${quoteAll(params.allowedValues)}` : message}`;
}
