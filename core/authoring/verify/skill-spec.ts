/** The rules of the Agent Skills specification. Most tools load a skill that breaks them, but each may refuse it. */
import type { VerifyFinding } from "../../../schema/generated/output/verify.js";
import { nameOf } from "../../base/paths.js";
import { isObject } from "../../base/records.js";
import { slugOf } from "../../base/words.js";
import { parseMarkdownFile } from "../../formats/items/frontmatter.js";
import type { Item } from "../../formats/items/item.js";
import { error, type FileLine, warning } from "./finding.js";

const MOST_CHARACTERS = { name: 64, description: 1024, compatibility: 500 } as const;
const NAME = /^[\p{Ll}\p{Lo}\d]+(?:-[\p{Ll}\p{Lo}\d]+)*$/u;

/** Where a key of the frontmatter stands, or else the file's first line. */
export function placeOfKey({ path, definition }: Item, key: string): FileLine {
  const lines = definition.split("\n");
  const end = lines.findIndex((line, index) => index > 0 && line.startsWith("---"));
  const index = lines
    .slice(0, Math.max(end, 0))
    .findIndex((line) => line.replaceAll(/["' ]/g, "").startsWith(`${key}:`));
  return { path, line: Math.max(index + 1, 1) };
}

function checkName(skill: Item, name: string): VerifyFinding[] {
  const place = placeOfKey(skill, "name");
  if (!NAME.test(name)) {
    const message = `the name \`${name}\` is not lower-case letters and digits with single hyphens between them`;
    return [error("skill-spec", place, message, `write \`name: ${slugOf(name, MOST_CHARACTERS.name) || "my-skill"}\``)];
  }
  const folder = nameOf(skill.folder);
  // A skill at the root gets its folder when it is installed.
  if (skill.folder === "." || folder.normalize() === name.normalize()) return [];
  const message = `the name \`${name}\` differs from that of its folder, \`${folder}\``;
  return [
    warning("skill-spec", place, message, "rename one of them; `add` goes by the name, but a copy by hand does not"),
  ];
}

export function checkSkillSpec(skill: Item): VerifyFinding[] {
  const { fields } = parseMarkdownFile(skill.path, skill.definition);
  const findings = Object.entries(MOST_CHARACTERS).flatMap(([key, most]): VerifyFinding | VerifyFinding[] => {
    const [value, place] = [fields[key] ?? "", placeOfKey(skill, key)];
    if (typeof value !== "string") return error("skill-spec", place, `\`${key}\` is not text`, "put it in quotes");
    const { length } = Array.from(value.trim());
    if (length === 0 && key !== "compatibility") {
      return error("skill-spec", place, `a skill needs a \`${key}\``, "add it to the frontmatter");
    }
    const message = `\`${key}\` has ${length.toLocaleString("en")} characters, and may have ${most.toLocaleString("en")}`;
    return [
      ...(length > most ? [error("skill-spec", place, message, "shorten it")] : []),
      ...(key === "name" ? checkName(skill, value.trim()) : []),
    ];
  });
  const { metadata } = fields;
  const isTextMap = isObject(metadata) && Object.values(metadata).every((value) => typeof value === "string");
  if (metadata === undefined || metadata === null || isTextMap) return findings;
  const message = "`metadata` is not a map from keys to text";
  return [...findings, warning("skill-spec", placeOfKey(skill, "metadata"), message, "put each value in quotes")];
}
