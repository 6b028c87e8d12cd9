import type { ErrorObject } from "ajv";
import type { Problem } from "../../base/error.js";
import type { KeyPath } from "../../base/key-path.js";
import { suggest } from "../../base/suggest.js";
import { quoteAll } from "../../base/words.js";
import type { YamlFile } from "./yaml-file.js";

const YAML_WORDS: Readonly<Record<string, string>> = {
  object: "a map",
  array: "a list",
  string: "text",
  integer: "a whole number",
  number: "a number",
  boolean: "true or false",
};

/** By the title of the schema that was broken. */
const EXAMPLES: Readonly<Record<string, string>> = {
  SourcesSection: "give each source a name, as in `platform: { url: acme/contexts }`",
  SourceSection: "write it as in `platform: { url: acme/contexts }`",
  RepositoriesSection: "give each repo an id, as in `api: { url: acme/api }`",
  RepositorySection: "write it as in `api: { url: acme/api }`",
  RunnerSection: "write it as in `mine: { command: [node, agent.js] }`",
  MappingsSection: "key it by folder, as in `src/api: { context_source: ./api.md }`",
  MappingSection: "write it as in `src/api: { context_source: ./api.md }`",
};

export function keysOf(error: ErrorObject): KeyPath {
  const segments = error.instancePath.split("/").slice(1);
  return segments.map((segment) => segment.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** A schema violation in the words of someone who is editing YAML. */
export function toProblem(yaml: Pick<YamlFile, "locate">, error: ErrorObject): Problem {
  const keys = keysOf(error);
  const subject = keys.length > 0 ? `\`${keys.at(-1)}\`` : "the file";
  const known = Object.keys(error.parentSchema?.properties ?? {});
  const example = EXAMPLES[error.parentSchema?.title];
  const here = yaml.locate(keys);
  switch (error.keyword) {
    case "additionalProperties": {
      const key = String(error.params.additionalProperty);
      const hint = suggest(key, known) ?? `the keys here are ${quoteAll(known, known.length)}`;
      return { ...yaml.locate([...keys, key]), message: `unknown key \`${key}\``, hint };
    }
    case "required":
      return { ...here, message: `${subject} needs \`${error.params.missingProperty}\``, hint: example };
    case "enum": {
      const allowed = new Set<string>(error.params.allowedValues.map(String));
      const hint = `use ${[...allowed].map((value) => `\`${value}\``).join(" or ")}`;
      return { ...here, message: `${subject} cannot be \`${String(error.data)}\``, hint };
    }
    case "type": {
      const types = [error.params.type].flat().map((type: string) => YAML_WORDS[type] ?? type);
      const hint = example ?? (known.length > 0 ? `the keys here are ${quoteAll(known, known.length)}` : undefined);
      return { ...here, message: `${subject} must be ${types.join(" or ")}`, hint };
    }
    case "minItems":
    case "minLength":
      return { ...here, message: `${subject} is empty`, hint: "give it a value, or remove it" };
    default:
      return { ...here, message: `${subject} ${error.message}` };
  }
}
