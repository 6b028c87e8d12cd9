/** The texts that a new tree is made of. */
import { defaultName } from "../sources/specifier.js";

export type NewFile = [path: string, text: string];

type Fields = Readonly<Record<string, string | readonly string[] | undefined>>;

const PLAIN = /^(?!(?:true|false|yes|no|on|off|null)$)[a-z](?:[\w ./-]*\w)?$/i;

/** JSON's strings are YAML's too. */
export function yamlText(text: string): string {
  return PLAIN.test(text) ? text : JSON.stringify(text);
}

/** `asWritten` are whole entries of frontmatter to carry over. */
export function nodeFile(fields: Fields, body: string, asWritten: readonly string[] = []): string {
  const lines = Object.entries(fields).flatMap(([key, value]) => {
    if (value === undefined) return [];
    return `${key}: ${typeof value === "string" ? yamlText(value) : `[${value.map(yamlText).join(", ")}]`}`;
  });
  return `${["---", ...lines, ...asWritten, "---", ...(body ? ["", body] : [])].join("\n")}\n`;
}

/** `folder` is absolute. */
export function manifestFile(folder: string): string {
  return `version: "1"\nname: ${yamlText(defaultName(folder))}\n`;
}
