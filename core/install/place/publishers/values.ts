/** Takes values out of the config files of other tools. */
import { getOwn, isObject, listOf } from "../../../base/records.js";

export const configLines = (text: string): string[] => text.split(/\r?\n/);

/** The lines of an ignore file that are not empty or a comment. */
export const ignoreRules = (text: string): string[] => configLines(text).filter((line) => /^[^#]/.test(line));

/** The words of each line that is not empty or a comment. */
export function commandsOf(text: string): string[][] {
  return configLines(text)
    .filter((line) => /^\s*[^\s#]/.test(line))
    .map((line) => line.trim().split(/\s+/));
}

/** A config that cannot be parsed excludes nothing, since its own tool cannot publish with it either. */
function parseWith(parse: (text: string) => unknown, text: string): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

export const tryParseJson = (text: string): unknown => parseWith(JSON.parse, text);

/** `silent` lets tags such as MkDocs' `!ENV` and `!!python/name` pass. */
export async function tryParseYaml(text: string): Promise<unknown> {
  const { parse } = await import("yaml");
  return parseWith((source) => parse(source, { logLevel: "silent", merge: true }), text);
}

export const tryParseToml = async (text: string): Promise<unknown> =>
  parseWith((await import("smol-toml")).parse, text);

export function configValueAt(data: unknown, keys: string): unknown {
  return keys.split(".").reduce((value, key) => (isObject(value) ? getOwn(value, key) : undefined), data);
}

export function stringsAt(data: unknown, keys: string): string[] {
  return listOf(configValueAt(data, keys)).filter((value) => typeof value === "string");
}

/** The strings in the list, or the one string, that JavaScript or Python source gives to a key. */
export function literalsOf(source: string, key: string): string[] {
  const code = source.replaceAll(/(["'`]).*?\1|(?:#|\/\/).*/g, (token, quote) => (quote ? token : ""));
  const values = code.match(new RegExp(String.raw`\b${key}["']?\s*(?::|\+?=)\s*(?:\[[^\]]*\]|(["']).*?\1)`, "g"));
  return (values ?? []).flatMap((value) =>
    [...value.slice(key.length + 1).matchAll(/(["'`])(.*?)\1/g)].map(([, , literal = ""]) => literal),
  );
}
