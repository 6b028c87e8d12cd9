/** Skills, rules, commands and subagents, from the text of the file that defines each. */
import { parse as parseToml, TomlError } from "smol-toml";
import { isObject } from "../../base/records.js";
import { builtInToolsFor, fieldOf, onlyForOf, toolByPlace, toolSettingsOf } from "./dialects.js";
import {
  type Fields,
  invalidItem,
  invalidSyntax,
  listField,
  type MarkdownFile,
  parseMarkdownFile,
  textField,
  withLineFeeds,
} from "./frontmatter.js";
import { claudeShellLines, grantsIn, shellLinesIn, widestBody } from "./grants.js";
import type { Command, ItemFile, Rule, Skill, Subagent } from "./item.js";
import { inputsIn, parsePrompt, withPluginRoot } from "./placeholders.js";
import { runsOfSkill } from "./skill-runs.js";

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
    const { prompt, ...fields } = parseToml(withLineFeeds(text));
    if (typeof prompt === "string") return { fields, body: prompt };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw invalidSyntax(
      file,
      text,
      error.line,
      `not valid TOML: ${error.message.split("\n")[0]?.replace("Invalid TOML document: ", "")}`,
    );
  }
  throw invalidItem(file, 1, "a command needs a `prompt`");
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

export function toSkill(file: MarkdownFile, files: readonly ItemFile[]): Parsed<Skill> {
  const { description, onlyFor } = common(file, "", []);
  return { kind: "skill", description, onlyFor, runs: runsOfSkill(files) };
}

export function toRule(file: MarkdownFile, path: string): Parsed<Rule> {
  const { fields, body } = file;
  const scoping = ["paths", "globs", "applyTo"];
  const globs = scoping.flatMap((key) => listField(fields[key]) ?? []);
  const isEverywhere = globs.some((glob) => ["**", "**/*"].includes(glob));
  // Without globs, Cursor and VS Code wait until someone asks for the rule. Claude Code, APM and rulesync apply it.
  const waits = path.endsWith(".mdc") || (path.endsWith(".instructions.md") && !path.includes(".apm/"));
  const isAlways =
    textField(fields.alwaysApply) === "true" || fields.root === true || isEverywhere || (globs.length === 0 && !waits);
  const applies = isAlways ? "always" : globs.length > 0 ? "paths" : "request";
  const { description, onlyFor } = common(file, path, []);
  return {
    kind: "rule",
    description,
    onlyFor,
    runs: [],
    applies,
    globs: isAlways ? [] : globs,
    body: withPluginRoot(body),
  };
}

/** Spaces and commas part the entries, but not inside `Bash(git add:*)`. */
function toolList(value: unknown): string[] | undefined {
  return typeof value === "string" ? [...(value.match(/[^\s,(“”]+(?:\([^)]{0,4096}\))?/g) ?? [])] : listField(value);
}

export function toCommand(file: MarkdownFile, path: string): Parsed<Command> {
  const { fields, body } = file;
  const hint = textField(fieldOf(fields, "argument-hint"));
  const prompt = parsePrompt(body, dialectOf(path, fields), hint !== undefined);
  const shells = prompt.flatMap((part) => (typeof part === "object" && "shell" in part ? part.shell : []));
  const inputs = inputsIn(body).map((name) => `<${name}>`);
  return {
    kind: "command",
    ...common(file, path, ["argument-hint", "allowed-tools"]),
    prompt,
    argumentHint: hint ?? (inputs.join(" ") || undefined),
    allowedTools: toolList(fieldOf(fields, "allowed-tools")),
    // What is plain text in its own dialect may be a shell line for a tool that gets the command as a skill.
    runs: [...new Set([...grantsIn(file), ...shells, ...shellLinesIn(withPluginRoot(widestBody(file)))])],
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
    body: withPluginRoot(body),
    tools: !tools || tools.includes("*") ? undefined : translated(tools),
    disallowedTools: disallowed.length > 0 ? disallowed : undefined,
    runs: [...grantsIn(file), ...claudeShellLines(`${textField(fieldOf(fields, "initialPrompt")) ?? ""}\n${body}`)],
  };
}
