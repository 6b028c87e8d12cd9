/** What the frontmatter keys that we know mean. */
import { splitCommas, type Value } from "./yaml-value.js";

export const KEYS = [
  "title",
  "description",
  "owners",
  "soft_links",
  "paths",
  "hints",
  "skills",
  "linksFrom",
  "decisionLocksCode",
  "lastReviewed",
  "type",
  "role",
  "domains",
] as const;

type Key = (typeof KEYS)[number];

export const isKnownKey = (key: string): boolean => KEYS.includes(key as Key);

export interface Field {
  readonly value: Value;
  readonly line: number;
  /** `start..end` spans the key and its value, without the last line break; `valueStart` is just after the colon. */
  readonly start: number;
  readonly valueStart: number;
  readonly end: number;
}

/** An `old-dialect` has one meaning and can be rewritten safely. The others need a person. */
export interface Note {
  readonly code: "old-dialect" | "unreadable-value" | "unreadable-line" | "duplicate-key" | "unclosed-frontmatter";
  readonly line: number;
  readonly message: string;
}

export interface NodeMeta {
  readonly title: string | undefined;
  readonly description: string | undefined;
  /** Without `@`. Empty if the key is absent or empty. */
  readonly owners: readonly string[] | "unreadable";
  /** As written. */
  readonly softLinks: readonly string[];
  readonly paths: readonly string[];
  readonly hints: readonly string[];
  readonly skills: readonly string[];
  /** `project` if its links may name files of the project, from the folder that it is installed in. */
  readonly linksFrom: string | undefined;
  readonly decisionLocksCode: boolean;
  readonly lastReviewed: string | undefined;
  readonly type: string | undefined;
  readonly role: string | undefined;
  readonly domains: readonly string[];
}

interface Reading {
  readonly fields: ReadonlyMap<string, Field>;
  readonly text: string;
  readonly notes: Note[];
}

/** Anyone, a handle, a team, an app, or an email address. */
const OWNER = /^(?:\*|[\p{L}\p{N}_][\p{L}\p{N}_.+-]*(?:[/@][\p{L}\p{N}_.-]+|\[bot\])?)$/u;
const NULL = /^\s*(?:~|null|Null|NULL)\s*(?:\s#.*)?$/;

/** Adds to `notes` what it cannot read. */
export function readMeta(fields: ReadonlyMap<string, Field>, text: string, notes: Note[]): NodeMeta {
  const reading = { fields, text, notes };
  return {
    title: readText(reading, "title"),
    description: readText(reading, "description"),
    owners: readOwners(reading),
    softLinks: readList(reading, "soft_links") ?? [],
    paths: readList(reading, "paths") ?? [],
    hints: readList(reading, "hints") ?? [],
    skills: readList(reading, "skills") ?? [],
    linksFrom: readText(reading, "linksFrom"),
    decisionLocksCode: readFlag(reading, "decisionLocksCode"),
    lastReviewed: readText(reading, "lastReviewed"),
    type: readText(reading, "type"),
    role: readText(reading, "role"),
    domains: readList(reading, "domains") ?? [],
  };
}

function readText(reading: Reading, key: Key): string | undefined {
  const value = valueOf(reading, key);
  if (value.kind === "text") return value.text.trim() || undefined;
  if (value.kind !== "empty") note(reading, key, "unreadable-value", "cannot be read as text; put it in quotes");
  return undefined;
}

/** Undefined if it cannot be read. */
function readList(reading: Reading, key: Key): readonly string[] | undefined {
  const value = valueOf(reading, key);
  if (value.kind === "empty") return [];
  if (value.kind === "list") return value.items.map((item) => item.trim()).filter(Boolean);
  if (value.kind === "text" && !/^["'[]/.test(value.text)) {
    if (key !== "paths" && !value.loose) note(reading, key, "old-dialect", "is not written as a list");
    return splitCommas(value.text);
  }
  note(reading, key, "unreadable-value", "cannot be read as a list such as `[a, b]`");
  return undefined;
}

function readOwners(reading: Reading): NodeMeta["owners"] {
  const items = readList(reading, "owners");
  if (!items) return "unreadable";
  // `@a @b` is two owners, as in CODEOWNERS; `Ada Lovelace` is no handle.
  const owners = items.flatMap((item) => item.split(/\s(?=@)/)).map((item) => item.trim().replace(/^@/, ""));
  const wrong = owners.find((owner) => !OWNER.test(owner));
  if (wrong === undefined) return owners;
  note(reading, "owners", "unreadable-value", `holds ${JSON.stringify(wrong)}, which is not a handle, a team or \`*\``);
  return "unreadable";
}

function readFlag(reading: Reading, key: Key): boolean {
  const word = readText(reading, key)?.toLowerCase() ?? "false";
  if (/^(?:yes|no|on|off)$/.test(word)) note(reading, key, "old-dialect", "is written `true` or `false`");
  else if (word !== "true" && word !== "false") note(reading, key, "unreadable-value", "is neither `true` nor `false`");
  return /^(?:true|yes|on)$/.test(word);
}

function valueOf({ fields, text }: Reading, key: Key): Value {
  const field = fields.get(key);
  if (!field) return { kind: "empty" };
  const { value, valueStart, end } = field;
  return value.kind === "text" && NULL.test(text.slice(valueStart, end)) ? { kind: "empty" } : value;
}

function note({ fields, notes }: Reading, key: Key, code: Note["code"], fault: string): void {
  notes.push({ code, line: fields.get(key)?.line ?? 1, message: `\`${key}\` ${fault}` });
}
