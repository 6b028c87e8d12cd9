/** Finds the references in an item's text, in any tool's spelling. */
import { SHELL_LINE, shellLineOf } from "./grants.js";
import type { Prompt, Template } from "./item.js";

/** How an item's text names its plugin's root. */
export const PLUGIN_ROOT = `\${CLAUDE_PLUGIN_ROOT}`;
export const ITEM_FOLDERS = ["CLAUDE_PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT", "PLUGIN_ROOT", "extensionPath"];
export const PROJECT_FOLDERS = [
  "CLAUDE_PROJECT_DIR",
  "GEMINI_PROJECT_DIR",
  "CURSOR_PROJECT_DIR",
  "workspaceFolder",
  "workspacePath",
];

/** The text between the matches, and what `partOf` makes of each. A match that it makes nothing of stays text. */
function split<Part>(
  text: string,
  pattern: RegExp,
  partOf: (match: RegExpExecArray) => Part | undefined,
): (string | Part)[] {
  const parts: (string | Part)[] = [];
  let from = 0;
  for (const match of text.matchAll(pattern)) {
    const part = partOf(match);
    if (part === undefined) continue;
    parts.push(text.slice(from, match.index), part);
    from = match.index + match[0].length;
  }
  return [...parts, text.slice(from)].filter((part) => part !== "");
}

function folderFor(name: string): { folder: "item" | "project" } | undefined {
  if (ITEM_FOLDERS.includes(name)) return { folder: "item" };
  return PROJECT_FOLDERS.includes(name) ? { folder: "project" } : undefined;
}

/** Gemini and VS Code have a variable for the path separator. */
export const withSlashes = (text: string): string => text.replaceAll(/\$\{(?:\/|pathSeparator)\}/g, "/");

/** A text in which the plugin's root has one spelling. */
export function withPluginRoot(text: string): string {
  return text.replaceAll(/\$\{(\w+)\}(\$\{\/\})?/g, (written, name: string, slash?: string) =>
    ITEM_FOLDERS.includes(name) ? PLUGIN_ROOT + (slash ? "/" : "") : written,
  );
}

const ASKED_VALUE = /\$\{(input:|user_config\.)([\w.-]+)\}/g;

/** The prefix keeps an entry from reading a variable that the person set for something else. */
function variableFor(asker: string, name: string): string {
  return (asker === "input:" ? "INPUT_" : "CLAUDE_PLUGIN_OPTION_") + name.toUpperCase().replaceAll(/\W/g, "_");
}

/** The values that VS Code or a plugin would ask the person for, each with the variable that takes its place. */
export function askedValuesIn(text: string): { written: string; variable: string }[] {
  return [...text.matchAll(ASKED_VALUE)].map(([written, asker = "", name = ""]) => ({
    written,
    variable: variableFor(asker, name),
  }));
}

function withVariables(text: string): string {
  return withSlashes(text)
    .replaceAll(ASKED_VALUE, (_written, asker: string, name: string) => `\${${variableFor(asker, name)}}`)
    .replaceAll(`\${userHome}`, () => `\${HOME}`);
}

const VARIABLE = /\$\{(?:env:)?(\w+)(?::-([^{}]*))?\}|\{env:(\w+)\}|\$([A-Z_][A-Z\d_]*)/g;

/** A value of a server's settings. Only Gemini expands `$NAME` without braces. */
export function parseTemplate(text: string, dialect: string): Template {
  return split(withVariables(text), VARIABLE, ([, braced, fallback, ofOpenCode, bare]) => {
    const variable = braced ?? ofOpenCode ?? (dialect === "gemini" ? bare : undefined);
    return variable === undefined ? undefined : (folderFor(variable) ?? { variable, fallback });
  });
}

/** A shell line, whose other variables are the shell's to expand. */
export function parseShellLine(text: string): Template {
  return split(withVariables(text), /\$\{(\w+)\}|\$(\w+)/g, ([, braced, bare = ""]) => folderFor(braced ?? bare));
}

const INPUT = String.raw`\$\{input:(?<input>[\w-]+)(?:[:|][^{}\n]*)?\}`;
const ARGUMENT = new RegExp(
  String.raw`(?<escape>(?<!\\)\\)?\$(?:ARGUMENTS\[(?<index>\d+)\]|ARGUMENTS\b|(?<digit>\d)(?!\w|[.,]\d))|${INPUT}|(?<root>\$\{CLAUDE_PLUGIN_ROOT\})`,
  "g",
);
const CODE_BLOCK = /(^ *```[^]*?^ *```)/m;

/** The names of the values that a Copilot prompt asks for, in the order in which they become its arguments. */
export function inputsIn(text: string): string[] {
  return [...new Set([...text.matchAll(new RegExp(INPUT, "g"))].map(([, name = ""]) => name))];
}

interface ArgumentRules {
  /** The digit of the first argument. */
  readonly first: number;
  readonly inputs: readonly string[];
  /** Whether the command shows that it takes arguments. If not, `$1` in a code block is the sample's own. */
  readonly takesArguments: boolean;
}

function parseArguments(text: string, { first, inputs, takesArguments }: ArgumentRules): Prompt {
  return text.split(CODE_BLOCK).flatMap((stretch, position) =>
    split(stretch, ARGUMENT, ({ 0: written, groups = {} }): Prompt[number] | undefined => {
      if (groups.escape) return written.slice(1);
      if (groups.root) return { folder: "item" };
      if (groups.input) return { argument: inputs.length === 1 ? "all" : inputs.indexOf(groups.input) + 1 };
      if (groups.index) return { argument: Number(groups.index) + 1 };
      if (!groups.digit) return { argument: "all" };
      const argument = Number(groups.digit) + 1 - first;
      if (argument === 0) return undefined;
      if (position % 2 === 0 || takesArguments) return { argument };
      return first === 0 ? { sample: written } : undefined;
    }),
  );
}

/** Gemini ends a shell line at the brace that balances the opening one. */
function splitGeminiShell(text: string): Prompt {
  const parts: Prompt[number][] = [];
  let [from, depth] = [0, 0];
  for (const { 0: brace, index } of text.matchAll(/!?\{|\}/g)) {
    if (depth === 0 && brace !== "!{") continue;
    if (depth === 0) {
      parts.push(text.slice(from, index));
      from = index;
    }
    depth += brace === "}" ? -1 : 1;
    if (depth === 0) {
      parts.push({ shell: text.slice(from + 2, index).trim() });
      from = index + 1;
    }
  }
  return [...parts, text.slice(from)];
}

export function parsePrompt(written: string, dialect: string, hasArgumentHint = false): Prompt {
  const text = withPluginRoot(written);
  if (dialect === "gemini") {
    const partOf = ([found]: RegExpExecArray): Prompt[number] =>
      found === PLUGIN_ROOT ? { folder: "item" } : { argument: "all" };
    return splitGeminiShell(text).flatMap((part) =>
      typeof part === "string" ? split(part, /\{\{args\}\}|\$\{CLAUDE_PLUGIN_ROOT\}/g, partOf) : part,
    );
  }
  // Claude Code counts arguments from 0.
  const rules = { first: dialect === "claude" ? 0 : 1, inputs: inputsIn(text), takesArguments: hasArgumentHint };
  // OpenCode needs no space before the `!`.
  const parts = split(text, dialect === "opencode" ? /!`(?<inline>[^`]+)`/g : SHELL_LINE, (match) => ({
    shell: shellLineOf(match),
  }));
  return parts.flatMap((part) => (typeof part === "string" ? parseArguments(part, rules) : part));
}
