/** The sound mappings and items of a manifest that was refused, so that one fault does not hide those of its files. */
import { sortedRecord } from "../../base/records.js";
import { ITEM_SECTIONS, type ItemPatterns } from "../../formats/items/item-id.js";
import { DEFAULT_TAG, type Mapping, type Mappings, type Offer } from "../../formats/manifest/manifest.js";
import { parseManifest } from "../../formats/manifest/parse.js";
import { readYaml } from "../../formats/manifest/yaml-file.js";
import { unlessRefused } from "./finding.js";

export function readValidMappings(file: string, text: string): Offer {
  const yaml = readYaml(file, text);

  function entriesAt(keys: readonly string[]): [string, unknown][] {
    const section = keys.reduce((value, key) => (value as Record<string, unknown> | undefined)?.[key], yaml.data);
    return typeof section === "object" ? Object.entries(section ?? {}) : [];
  }

  function parseAlone(keys: readonly string[], key: string, value: unknown): [string, Mapping][] {
    const { line } = yaml.locate([...keys, key, "context_source"]);
    const alone = unlessRefused(() => parseManifest(file, JSON.stringify({ mappings: { [key]: value } }), "source"));
    return Object.entries(alone?.mappings ?? {}).map(([folder, { files }]) => [folder, { files, line }]);
  }

  const mappingsAt = (...keys: string[]): Mappings =>
    Object.fromEntries(entriesAt(keys).flatMap(([key, value]) => parseAlone(keys, key, value)));
  const tags = entriesAt(["tags"]).map(([tag]) => [tag, mappingsAt("tags", tag, "mappings")]);
  function itemsAt(...keys: string[]): ItemPatterns[] {
    const sound = entriesAt(keys).flatMap(([key, value]) => {
      if (!Object.values<string>(ITEM_SECTIONS).includes(key)) return [];
      const { items } = unlessRefused(() => parseManifest(file, JSON.stringify({ [key]: value }), "source")) ?? {};
      return typeof items === "object" ? Object.values(items).flatMap(Object.entries) : [];
    });
    return sound.length > 0 ? [Object.fromEntries(sound)] : [];
  }
  const items = sortedRecord([
    ...itemsAt().map((patterns) => [DEFAULT_TAG, patterns] as const),
    ...entriesAt(["tags"]).flatMap(([tag]) => itemsAt("tags", tag).map((patterns) => [tag, patterns] as const)),
  ]);
  return { mappings: mappingsAt("mappings"), tags: Object.fromEntries(tags), items };
}
