/** Holding what an agent answers to the JSON Schema that it was given. */
import type { ErrorObject } from "ajv";
import { isObject } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";

/** The part of JSON Schema that describes an answer. */
export interface Shape {
  readonly type?: string | readonly string[];
  readonly description?: string;
  readonly enum?: readonly unknown[];
  readonly properties?: Readonly<Record<string, Shape>>;
  readonly required?: readonly string[];
  readonly items?: Shape;
  readonly const?: unknown;
  readonly anyOf?: readonly Shape[];
  readonly oneOf?: readonly Shape[];
  readonly $ref?: string;
  readonly $defs?: Readonly<Record<string, Shape>>;
  readonly definitions?: Readonly<Record<string, Shape>>;
  readonly maxItems?: number;
  readonly maxLength?: number;
}

/** It never cuts inside a run of ASCII characters, because a part of a secret is no longer recognised as one. */
function clip(text: string, most = Number.POSITIVE_INFINITY): string {
  return text.length > most ? `${text.slice(0, most - 1).replace(/(?<![!-~])[!-~]+$|[\ud800-\udbff]$/, "")}…` : text;
}

/** Drops unknown keys and nulls, clips texts and lists, and reads a word in any letter case. */
export function fit(value: unknown, shape: Shape): unknown {
  const { properties, items } = shape;
  if (properties && isObject(value)) {
    const known = Object.entries(properties).filter(([key]) => value[key] !== undefined && value[key] !== null);
    return Object.fromEntries(known.map(([key, inner]) => [key, fit(value[key], inner)]));
  }
  if (items && Array.isArray(value)) return value.slice(0, shape.maxItems).map((item) => fit(item, items));
  if (typeof value !== "string") return value;
  const text = value.trim();
  if (items?.type === "string") return text ? [fit(text, items)] : [];
  if (shape.type === "integer" && /^\d+$/.test(text)) return Number(text);
  return shape.enum?.find((word) => String(word).toLowerCase() === text.toLowerCase()) ?? clip(text, shape.maxLength);
}

export function describe({ instancePath, keyword, params, message }: ErrorObject): string {
  const place = instancePath ? `\`${instancePath.slice(1).replaceAll("/", ".")}\` in the result` : "the result";
  if (keyword === "required") return `${place} has no \`${params.missingProperty}\``;
  return `${place} ${keyword === "enum" ? `must be one of ${quoteAll(params.allowedValues)}` : message}`;
}
