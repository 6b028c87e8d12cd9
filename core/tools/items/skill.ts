/** A skill is the same folder for every tool. */
import { getOwn } from "../../base/records.js";
import type { Skill } from "../../formats/items/item.js";
import { isItemName } from "../../formats/items/item-id.js";
import { MOVABLE_SKILLS } from "../user-level.js";
import { yamlValue } from "./files.js";
import type { ItemFormat } from "./format.js";
import { PLACES, pathAt } from "./paths.js";
import type { ToolOutput, TranslationTarget } from "./translation.js";

const FRONTMATTER = /^(\ufeff?---[ \t]*(\r?\n))(.*?)^---/ms;
const NAME = /^["']?name["']?[ \t]*:(.*(?:\r?\n[ \t]+\S.*)*)/m;

function frontmatterOf(text: string): RegExpExecArray | undefined {
  const match = FRONTMATTER.exec(text);
  return match?.index === 0 ? match : undefined;
}

export function isManual({ definition }: Skill): boolean {
  return /^disable-model-invocation:\s*["']?true/m.test(frontmatterOf(definition)?.[3] ?? "");
}

/** Tools go by the name in the file, which a prefix against a clash has not changed yet. */
export function isRenamed(skill: Skill, name: string): boolean {
  const written = NAME.exec(frontmatterOf(skill.definition)?.[3] ?? "")?.[1] ?? "";
  const declared = written.replaceAll(/\s#.*|["']/g, "").trim();
  return isItemName(declared) ? declared !== name : name !== skill.name;
}

function renamedFile(skill: Skill, name: string, folder: string): ToolOutput[] {
  const file = skill.files.find(({ path }) => path.toLowerCase() === "skill.md");
  const text = file?.bytes.toString() ?? "";
  const [, opening = "", lineEnd, fields = ""] = frontmatterOf(text) ?? [];
  if (!file || !opening) return [];
  const line = `name: ${/^[a-z]+(?:-[a-z\d]+)+$/.test(name) ? name : yamlValue(name)}`;
  const renamed = NAME.test(fields) ? fields.replace(NAME, line) : line + lineEnd + fields;
  const content = opening + renamed + text.slice(opening.length + fields.length);
  return [{ kind: "file", path: `${folder}/${file.path}`, content, executable: file.executable }];
}

export function skillOutputs(skill: Skill, target: TranslationTarget, formats: readonly ItemFormat[]): ToolOutput[] {
  const { name, folderInProject } = target;
  const shared = pathAt(PLACES.shared.skill, name);
  const to = folderInProject ?? shared;
  const links = formats
    .filter(({ reads }) => !reads.skill?.test(to))
    .map(({ reads }) => (reads.skill?.test(shared) ? shared : pathAt(PLACES.claude.skill, name)));
  const movable = formats.flatMap(({ tool }) => (target.isUserLevel && getOwn(MOVABLE_SKILLS, tool)) || []);
  const outputs = [...new Set([...links, ...movable.map((folder) => `${folder}/${name}`)])].map(
    (path): ToolOutput => ({ kind: "link", path, to }),
  );
  if (folderInProject !== undefined) return outputs;
  return [
    { kind: "folder", path: shared },
    ...(isRenamed(skill, name) ? renamedFile(skill, name, shared) : []),
    ...outputs,
  ];
}
