/** A skill's folder arrives whole, and tools act on more in it than its own `SKILL.md`. */
import { unlessInvalid } from "../../base/error.js";
import { withoutBom } from "../../base/text.js";
import { parseMarkdownFile } from "./frontmatter.js";
import { grantsIn, shellLinesIn, widestBody } from "./grants.js";
import type { ItemFile } from "./item.js";

/** With this file, Claude Code loads the folder as a plugin, and starts its hooks and servers. */
const PLUGIN_MANIFEST = /^\.claude-plugin\/plugin\.json$/i;
const PLUGIN_SETTINGS = /^(?:hooks\/hooks|monitors\/monitors|\.mcp|\.lsp|settings)\.json$/i;
const PLUGIN_DEFINITION = /^(?:commands|agents)\/.*\.md$/i;
/** Several tools look for skills at any depth. */
const DEFINITION = /(?:^|\/)(?:skill|\.claude\/(?:commands|agents)\/.*)\.md$/i;

/** Whether `runsOfSkill` needs the file's content, and not only its path. */
export const isSkillDefinition = (path: string): boolean => DEFINITION.test(path);

function runsOfDefinition({ path, bytes }: ItemFile): readonly string[] {
  const text = withoutBom(bytes.toString());
  const file = unlessInvalid(() => parseMarkdownFile(path, text));
  if (file && Object.keys(file.fields).length > 0) return [...grantsIn(file), ...shellLinesIn(widestBody(file))];
  // A tool may find frontmatter where we find none, or none that is valid.
  const [, head = ""] = /^\s*---([^]*?)---/.exec(text) ?? [];
  return [...(head.match(/^[ \t"']*(?:allowed[-_]?tools|hooks)["']? *:.*/gim) ?? []), ...shellLinesIn(text)];
}

/** All that a tool would run or grant on loading a skill's folder, a line each. */
export function runsOfSkill(files: readonly ItemFile[]): string[] {
  const isPlugin = files.some(({ path }) => PLUGIN_MANIFEST.test(path));
  return files.flatMap((file) => {
    const { path, bytes } = file;
    if (isSkillDefinition(path) || (isPlugin && PLUGIN_DEFINITION.test(path))) {
      return runsOfDefinition(file).map((line) => (path.includes("/") ? `${path}: ${line}` : line));
    }
    if (!isPlugin || !(PLUGIN_MANIFEST.test(path) || PLUGIN_SETTINGS.test(path))) return [];
    return `${path}, as a plugin of Claude Code: ${bytes
      .toString()
      .replaceAll(/\s*\n\s*/g, " ")
      .trim()}`;
  });
}
