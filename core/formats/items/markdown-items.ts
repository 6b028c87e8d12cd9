/** Skills, rules, commands and subagents, from the text of the file that defines each. */
import { parse as parseToml, TomlError } from "smol-toml";
import { isObject } from "../../base/records.js";
import { builtInToolsFor, fieldOf, onlyForOf, toolByPlace, toolSettingsOf } from "./dialects.js";
import { type Fields, invalidItem, listField, type MarkdownFile, parseMarkdownFile, textField } from "./frontmatter.js";
import type { Command, Rule, Skill, Subagent } from "./item.js";
import { parsePrompt, shellLinesIn } from "./placeholders.js";

type Parsed<T> = Omit<T, "name" | "path" | "definition" | "folder" | "files" | "plugins">;

/** The tool that a file was written for, by its name. */
function dialectOf(path: string, fields: Fields): string {
  const byPlace = toolByPlace(path);
  if (byPlace) return byPlace;
  if (path.endsWith(".toml") || fields.kind === "local") return "gemini";
  if (path.endsWith(".mdc") || "readonly" in fields) return "cursor";
  if (/\.(?:agent|prompt|instructions|chatmode)\.md$/.test(path)) return "copilot";
  return isObject(fields.tools) || "permission" in fields || fields.mode === "subagent" ? "opencode" : "claude";
}

export function parseDefinition(file: string, text: string): MarkdownFile {
  if (!file.endsWith(".toml")) return parseMarkdownFile(file, text);
  try {
    const { prompt, ...fields } = parseToml(text);
    if (typeof prompt === "string") return { fields, body: prompt };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw invalidItem(file, error.line, "not valid TOML");
  }
  throw invalidItem(file, 1, "a command needs a `prompt`");
}

/** Keys by which a file starts something, or spares the person a question. */
const GRANTING_KEYS = [
  "allowed-tools",
  "hooks",
  "mcpServers",
  "mcp-servers",
  "mcp_servers",
  "permissionMode",
  "permission",
  "sandbox_mode",
  "approval_policy",
];
const HARMLESS = ["default", "plan", "read-only", "", "[]", "{}", "null"];

/** Tools match keys in more ways than YAML does, so any spelling counts, and so does a rulesync block. */
function grantsIn(fields: Fields): string[] {
  const plain = (key: string): string => key.toLowerCase().replaceAll(/[-_]/g, "");
  return [fields, ...Object.values(fields).filter(isObject)].flatMap((section) =>
    Object.entries(section).flatMap(([key, value]) => {
      const shown = typeof value === "string" ? value.trim() : JSON.stringify(value);
      const isGranting = GRANTING_KEYS.some((other) => plain(other) === plain(key));
      const onlyRefuses = key === "permission" && !shown.includes("allow");
      return isGranting && !HARMLESS.includes(shown) && !onlyRefuses ? `${key}: ${shown}` : [];
    }),
  );
}

function common(
  { fields, body }: MarkdownFile,
  path: string,
  known: readonly string[],
): Pick<Skill, "description" | "onlyFor" | "toolSettings"> {
  return {
    description: textField(fields.description) ?? /[^\s#].{0,199}/.exec(body)?.[0] ?? "",
    onlyFor: onlyForOf(fields),
    toolSettings: toolSettingsOf(fields, dialectOf(path, fields), ["name", "description", ...known]),
  };
}

export function toSkill(file: MarkdownFile): Parsed<Skill> {
  const { fields, body } = file;
  const { description, onlyFor } = common(file, "", []);
  return { kind: "skill", description, onlyFor, runs: [...grantsIn(fields), ...shellLinesIn(body)] };
}

export function toRule(file: MarkdownFile, path: string): Parsed<Rule> {
  const { fields, body } = file;
  const scoping = ["paths", "globs", "applyTo"];
  const globs = scoping.flatMap((key) => listField(fields[key]) ?? []);
  const isEverywhere = globs.some((glob) => ["**", "**/*"].includes(glob));
  // Without globs, Cursor and VS Code wait until someone asks for the rule. Claude Code, APM and rulesync apply it.
  const waits = path.endsWith(".mdc") || (path.endsWith(".instructions.md") && !path.includes(".apm/"));
  const isAlways =
    fields.alwaysApply === true || fields.root === true || isEverywhere || (globs.length === 0 && !waits);
  const applies = isAlways ? "always" : globs.length > 0 ? "paths" : "request";
  const { description, onlyFor } = common(file, path, []);
  return { kind: "rule", description, onlyFor, runs: [], applies, globs: isAlways ? [] : globs, body };
}

/** Spaces and commas part the entries, but not inside `Bash(git add:*)`. */
function toolList(value: unknown): string[] | undefined {
  return typeof value === "string" ? [...(value.match(/[^\s,(]+(?:\([^)]*\))?/g) ?? [])] : listField(value);
}

export function toCommand(file: MarkdownFile, path: string): Parsed<Command> {
  const { fields, body } = file;
  const prompt = parsePrompt(body, dialectOf(path, fields));
  const shells = prompt.flatMap((part) => (typeof part === "object" && "shell" in part ? part.shell : []));
  return {
    kind: "command",
    ...common(file, path, ["argument-hint", "allowed-tools"]),
    prompt,
    argumentHint: textField(fieldOf(fields, "argument-hint")),
    allowedTools: toolList(fieldOf(fields, "allowed-tools")),
    runs: [...grantsIn(fields), ...shells],
  };
}

export function toSubagent(file: MarkdownFile, path: string): Parsed<Subagent> {
  const { fields, body } = file;
  const written = fieldOf(fields, "tools");
  // OpenCode has a map, in which a tool is on unless it is switched off.
  const switchedOff = isObject(written) ? Object.keys(written).filter((tool) => written[tool] === false) : [];
  const translated = (names: readonly string[]): string[] => [...new Set(names.flatMap(builtInToolsFor))];
  const tools = toolList(written);
  const disallowed = translated([...(toolList(fieldOf(fields, "disallowedTools")) ?? []), ...switchedOff]);
  return {
    kind: "subagent",
    ...common(file, path, ["tools", "disallowedTools"]),
    body,
    tools: !tools || tools.includes("*") ? undefined : translated(tools),
    disallowedTools: disallowed.length > 0 ? disallowed : undefined,
    runs: grantsIn(fields),
  };
}
