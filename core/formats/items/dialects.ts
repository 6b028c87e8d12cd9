/** How other tools name what an item holds under Claude Code's names. */
import { getOwn, isObject } from "../../base/records.js";
import { type Fields, listField } from "./frontmatter.js";
import type { Item } from "./item.js";

const BUILT_IN_TOOLS: Readonly<Record<string, readonly string[]>> = {
  Read: ["read", "read_file", "read_many_files", "view", "read/readFile"],
  Write: ["write", "write_file", "create", "edit", "editFiles", "edit/editFiles", "edit/createFile"],
  Edit: ["edit", "replace", "editFiles", "edit/editFiles"],
  Bash: ["bash", "execute", "shell", "run_shell_command", "runCommands", "runInTerminal", "execute/runInTerminal"],
  Grep: ["grep", "grep_search", "search_file_content", "search", "codebase", "search/codebase"],
  Glob: ["glob", "list_directory", "search", "codebase", "search/codebase"],
  WebFetch: ["webfetch", "web_fetch", "web", "fetch", "web/fetch"],
  WebSearch: ["websearch", "google_web_search", "web"],
};

/** A name that no row has stays as it is. */
export function builtInToolsFor(name: string): string[] {
  const known = Object.keys(BUILT_IN_TOOLS).filter((tool) => BUILT_IN_TOOLS[tool]?.includes(name));
  return known.length > 0 ? known : [name];
}

const EVENTS: Readonly<Record<string, string>> = {
  BeforeTool: "PreToolUse",
  AfterTool: "PostToolUse",
  BeforeAgent: "UserPromptSubmit",
  AfterAgent: "Stop",
  PreCompress: "PreCompact",
  beforeSubmitPrompt: "UserPromptSubmit",
  userPromptSubmitted: "UserPromptSubmit",
  agentStop: "Stop",
};

export const eventFor = (name: string): string => getOwn(EVENTS, name) ?? name.charAt(0).toUpperCase() + name.slice(1);

/** The tool in whose folder a file lies. In a source that `import` made, `.opencode` is `dot-opencode`. */
export function toolByPlace(path: string): string | undefined {
  return /(?:^|\/)(?:\.|dot-)(codex|cursor|gemini|opencode)\//.exec(path)?.[1];
}

export const isGeminiEvent = (name: string): boolean => /^(?:Before|After)[A-Z]|^PreCompress$/.test(name);

/** Cursor has events of its own for some kinds of tool, whose matchers are patterns of commands or paths. */
export const isCursorEvent = (name: string): boolean => /^(?:before|after)(?!SubmitPrompt)[A-Z]/.test(name);

/** As rulesync names the tools, in `targets` and as the keys of their own settings. */
const TARGETS: Readonly<Record<string, string>> = {
  claudecode: "claude",
  codexcli: "codex",
  geminicli: "gemini",
  cursor: "cursor",
  copilot: "copilot",
  copilotcli: "copilot",
  opencode: "opencode",
};

export function onlyForOf({ targets }: Fields): Item["onlyFor"] {
  const names = listField(targets);
  return !names || names.includes("*") ? undefined : names.map((name) => getOwn(TARGETS, name) ?? name);
}

/** Rulesync's blocks of keys for one tool. */
export const toolBlocksOf = (fields: Fields): Fields[] =>
  Object.keys(TARGETS)
    .map((key) => fields[key])
    .filter(isObject);

/** The keys outside `known`, which belong to the tool that the file was written for, and rulesync's blocks. */
export function toolSettingsOf(fields: Fields, dialect: string, known: readonly string[]): Item["toolSettings"] {
  const settings: Record<string, Record<string, unknown>> = {};
  for (const [key, value] of Object.entries(fields)) {
    const block = isObject(value) && getOwn(TARGETS, key);
    const entries = Object.entries(block ? value : { [key]: value });
    // Another tool's list of tools is in that tool's words, and limits the item only there.
    const isOwnList = (name: string): boolean => name === "tools" && Boolean(block) && block !== "claude";
    const rest = entries.filter(([name]) => name !== "targets" && (!known.includes(name) || isOwnList(name)));
    if (rest.length > 0) settings[block || dialect] = { ...settings[block || dialect], ...Object.fromEntries(rest) };
  }
  return Object.keys(settings).length > 0 ? settings : undefined;
}

/** A key of the file, or else of its rulesync block for Claude Code. */
export function fieldOf(fields: Fields, key: string): unknown {
  return fields[key] ?? (isObject(fields.claudecode) ? fields.claudecode[key] : undefined);
}
