/** Our edits to a manifest that people also edit: worked out on its data, then written into its text. */
import { ContextsError } from "../../base/error.js";
import { normalizePath } from "../../base/paths.js";
import { getOrAdd } from "../../base/records.js";
import { EMPTY_MANIFEST } from "./manifest.js";
import { rewriteYaml } from "./rewrite.js";
import { type Data, dataOf, isSame, toData } from "./yaml-data.js";
import { parseYaml, readYaml } from "./yaml-file.js";

/**
 * Sets a value, or with `undefined` deletes the key and the maps that this leaves empty. Of a list, the items that are
 * already there keep their place and their spelling, and new ones follow.
 */
export interface ManifestEdit {
  readonly keys: readonly string[];
  readonly value: unknown;
}

/** `./a/` and `a` are one key, and one item. */
function meaningOf(data: Data): unknown {
  return typeof data === "string" ? normalizePath(data) : data;
}

function asWritten(old: Data | undefined, value: Data): Data {
  if (!Array.isArray(value) || old === undefined || old instanceof Map) return value;
  const wanted = new Set(value.map(meaningOf));
  const kept = [old].flat().filter((item) => wanted.has(meaningOf(item)));
  const present = new Set(kept.map(meaningOf));
  return [...kept, ...value.filter((item) => !present.has(meaningOf(item)))];
}

/** Indexed once a map, because adopting a large project edits thousands of keys of one. */
const spellings = new WeakMap<object, ReadonlyMap<string, string>>();

function keyAsWritten(map: ReadonlyMap<string, Data>, key: string): string {
  if (map.has(key)) return key;
  const index = getOrAdd(spellings, map, () => new Map([...map.keys()].map((other) => [normalizePath(other), other])));
  return index.get(normalizePath(key)) ?? key;
}

/** Changes `data` in place where it can. */
function applyEdit(data: Data | undefined, [key, ...rest]: readonly string[], value: unknown): Data | undefined {
  if (key === undefined) return value === undefined ? undefined : asWritten(data, toData(value));
  const map = data instanceof Map ? data : new Map<string, Data>();
  const written = keyAsWritten(map, key);
  if (value === undefined && !map.has(written)) return data;
  const inner = applyEdit(map.get(written), rest, value);
  if (inner === undefined) map.delete(written);
  else map.set(written, inner);
  return map.size > 0 ? map : undefined;
}

function editPlain(original: string, edits: readonly ManifestEdit[]): string {
  const parsed = parseYaml(original);
  const isBlank = !(dataOf(parsed) instanceof Map);
  const text = isBlank ? original + EMPTY_MANIFEST : original;
  const document = isBlank ? parseYaml(text) : parsed;
  const before = dataOf(document);
  const after =
    edits.reduce<Data | undefined>((data, { keys, value }) => applyEdit(data, keys, value), dataOf(document)) ??
    dataOf(parseYaml(EMPTY_MANIFEST));
  if (isSame(before, after)) return original;

  const edited = rewriteYaml(text, document, before, after);
  // A change to an anchored value is a change to each of its aliases.
  const check = readYaml("", edited);
  if (check.problems.length === 0 && isSame(dataOf(check.document), after)) return edited;
  throw new ContextsError("invalid-manifest", "the manifest cannot be edited without changing other values in it", {
    hint: "write out the values that YAML anchors share, or make the change by hand and run `contexts sync`",
  });
}

/** Only the lines of a changed value are touched. A BOM and CRLF line endings stay. */
export function editManifest(text: string, edits: readonly ManifestEdit[]): string {
  const bom = text.startsWith("\ufeff") ? "\ufeff" : "";
  const plain = text
    .slice(bom.length)
    .replaceAll("\r\n", "\n")
    .replace(/(?<=[^\n])$/, "\n");
  const edited = editPlain(plain, edits);
  if (edited === plain) return text;
  return bom + (text.includes("\r\n") ? edited.replaceAll("\n", "\r\n") : edited);
}
