/** Checks a manifest's data against the schema. What does not fit is reported and dropped, so the rest is still checked. */
import type { ErrorObject } from "ajv";
import type { ManifestFile } from "../../../schema/generated/manifest.js";
import validate from "../../../schema/generated/validate-manifest.cjs";
import type { Problem } from "../../base/error.js";
import type { KeyPath } from "../../base/key-path.js";
import { isObject } from "../../base/records.js";
import { suggest } from "../../base/suggest.js";
import { ITEM_SECTIONS } from "../items/item-id.js";
import { isItself } from "./manifest.js";
import { keysOf, toProblem } from "./schema-problems.js";
import type { YamlFile } from "./yaml-file.js";

/** Whose manifest it is. A source's settings are never obeyed, and keys that we do not know may be newer than us. */
export type ManifestRole = "project" | "source";

type Section = Record<string, unknown>;

const SOURCE_SECTIONS: readonly string[] = ["version", "mappings", "tags", "sources", ...Object.values(ITEM_SECTIONS)];
const YAML_NULLS: readonly unknown[] = ["", "~", "null", null];

const isSection = (value: unknown): value is Section => typeof value === "object" && value !== null;
const isUnknownKey = ({ keyword }: ErrorObject): boolean => keyword === "additionalProperties";

/** `sources:` with nothing under it means the same as no `sources` at all. */
function dropEmptyValues(data: Section): void {
  const listed = isSection(data.repositories) ? data.repositories : {};
  // A repo needs no more than its id.
  for (const id of Object.keys(listed)) if (YAML_NULLS.includes(listed[id])) listed[id] = {};
  const entries = [data.tags, data.sources, listed].filter(isSection).flatMap((section) => Object.values(section));
  for (const map of [data, ...entries].filter(isSection)) {
    for (const key of Object.keys(map)) if (YAML_NULLS.includes(map[key])) delete map[key];
  }
}

/** Items are named by paths, so a map under such a key is another program's, and is passed over like an unknown key. */
function dropForeignSections(data: Section): void {
  for (const section of [data, ...Object.values(isSection(data.tags) ? data.tags : {})].filter(isSection)) {
    for (const key of Object.values(ITEM_SECTIONS)) if (isObject(section[key])) delete section[key];
  }
}

/** What a source says only of how it installs into itself. */
function dropOwnInstall({ sources }: Section): void {
  if (!isSection(sources)) return;
  for (const [name, entry] of Object.entries(sources)) {
    if (!isSection(entry)) continue;
    delete entry.link_as;
    if (typeof entry.url === "string" && isItself(entry.url)) delete sources[name];
  }
}

/** An unknown key that stands where `mappings` or `tags` is missing, and is probably a misspelling of it. */
function hidesSection({ params, data, parentSchema }: ErrorObject): boolean {
  const key = String(params.additionalProperty);
  const absent = ["mappings", "tags"].filter((name) => parentSchema?.properties[name] && !(name in (data as Section)));
  return isSection((data as Section)[key]) && suggest(key, absent) !== undefined;
}

function errorsThatCount(errors: readonly ErrorObject[], role: ManifestRole): readonly ErrorObject[] {
  if (role === "project") return errors;
  const offered = errors.filter((error) => SOURCE_SECTIONS.includes(String(keysOf(error)[0] ?? "version")));
  return offered.every((error) => isUnknownKey(error) && !hidesSection(error)) ? [] : offered;
}

/** The smallest part that must go for the rest to be sound: a mapping, a source's setting, or a source with no URL. */
function partAt(keys: KeyPath): KeyPath {
  const [section, , setting] = keys;
  if (section === "tags") return keys.slice(0, 4);
  if (section === "sources") return keys.slice(0, setting === "url" ? 2 : 3);
  return keys.slice(0, section === "mappings" || section === "local" ? 2 : 1);
}

function drop(data: unknown, [key = "", ...rest]: KeyPath): void {
  if (!isSection(data)) return;
  if (rest.length > 0) drop(data[key], rest);
  else delete data[key];
}

export function readShape(yaml: YamlFile, role: ManifestRole): { data: ManifestFile; problems: Problem[] } {
  const data = structuredClone(yaml.data) as Section;
  dropEmptyValues(data);
  if (role === "source") {
    dropOwnInstall(data);
    dropForeignSections(data);
  }
  const errors = errorsThatCount(validate(data) ? [] : (validate.errors ?? []), role);
  // A misspelt key is also a missing one; saying so twice helps nobody.
  const misspelt = new Set(errors.filter(isUnknownKey).map(({ instancePath }) => instancePath));
  const problems = errors
    .filter(({ keyword, instancePath }) => keyword !== "if" && (keyword !== "required" || !misspelt.has(instancePath)))
    .map((error) => toProblem(yaml, error));

  const faulty = errors.filter((error) => !isUnknownKey(error)).map(keysOf);
  if (faulty.some((keys) => keys.length === 0)) return { data: {}, problems };
  for (const keys of faulty) drop(data, partAt(keys));
  return {
    data: role === "project" ? data : Object.fromEntries(SOURCE_SECTIONS.map((key) => [key, data[key]])),
    problems,
  };
}
