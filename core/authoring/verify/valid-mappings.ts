/** The sound mappings of a manifest that was refused, so that one fault does not hide those of the files it maps. */
import type { Mapping, Mappings, Offer } from "../../formats/manifest/manifest.js";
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
  return { mappings: mappingsAt("mappings"), tags: Object.fromEntries(tags) };
}
