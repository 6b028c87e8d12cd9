/** A member of a JSON file as a region. Its content is canonical JSON, so layout, comments and key order are no edit. */
import { type JsonFile, nodeAt, valueAt } from "../../base/jsonc.js";
import type { KeyPath } from "../../base/key-path.js";
import { isObject, sameData, sortedEntries } from "../../base/records.js";
import { addMember, dropMember, replaceMember } from "./json-edit.js";
import { type Region, withBlank } from "./region.js";

/** On one line, with the keys of each object sorted. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, inner) =>
    isObject(inner) ? Object.fromEntries(sortedEntries(Object.entries(inner))) : inner,
  );
}

/** `wanted` is written with its keys in their own order, which reads better than the sorted one. */
function member(path: string, id: KeyPath, wanted: unknown, locate: (file: JsonFile) => KeyPath): Region {
  function find(text: string): { file: JsonFile; keys: KeyPath; isPresent: boolean } {
    const file = { path, text };
    const keys = locate(file);
    return { file, keys, isPresent: nodeAt(file, keys) !== undefined };
  }
  return {
    id: JSON.stringify(id),
    read(text) {
      const { file, keys, isPresent } = find(text);
      return isPresent ? canonicalJson(valueAt(file, keys)) : undefined;
    },
    write(text, content) {
      const { file, keys, isPresent } = find(text);
      const value: unknown = content === canonicalJson(wanted) ? wanted : JSON.parse(content);
      return (isPresent ? replaceMember : addMember)(file, keys, value);
    },
    remove(text) {
      const { file, keys, isPresent } = find(text);
      return isPresent ? dropMember(file, keys) : text;
    },
  };
}

export interface JsonLocation {
  readonly path: string;
  readonly keys: KeyPath;
  /** What a new file starts as. Default: an empty object. */
  readonly blank?: string;
}

const EMPTY_OBJECT = "{}\n";

/** The value under some keys. */
export function jsonKey({ path, keys, blank = EMPTY_OBJECT }: JsonLocation, wanted: unknown): Region {
  const region = member(path, keys, wanted, () => keys);
  return withBlank(region, blank);
}

/** An item of the list under some keys: the one that equals `wanted`, or else the first with `mark` in its text. */
export function jsonItem({ path, keys, blank = EMPTY_OBJECT }: JsonLocation, wanted: unknown, mark: string): Region {
  function locate(file: JsonFile): KeyPath {
    const items = valueAt(file, [...keys, 0]) === undefined ? [] : (valueAt(file, keys) as unknown[]);
    const exact = items.findIndex((item) => sameData(item, wanted));
    const index = exact < 0 ? items.findIndex((item) => JSON.stringify(item).includes(mark)) : exact;
    return [...keys, index < 0 ? items.length : index];
  }
  return withBlank(member(path, [...keys, mark], wanted, locate), blank);
}
