/** Finds the references in an item's text, in any tool's spelling. */
import type { Prompt, Template } from "./item.js";

const ITEM_FOLDERS = ["CLAUDE_PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT", "PLUGIN_ROOT", "extensionPath"];
const PROJECT_FOLDERS = [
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
  return ITEM_FOLDERS.includes(name)
    ? { folder: "item" }
    : PROJECT_FOLDERS.includes(name)
      ? { folder: "project" }
      : undefined;
}

const VARIABLE = /\$\{(?:env:)?(\w+)(?::-([^{}]*))?\}|\{env:(\w+)\}|\$([A-Z_][A-Z\d_]*)/g;
/** Gemini's spelling of the path separator. */
const SEPARATOR = /\$\{(?:\/|pathSeparator)\}/g;

/** A value of a server's settings. Only Gemini expands `$NAME` without braces. */
export function parseTemplate(text: string, dialect: string): Template {
  return split(text.replaceAll(SEPARATOR, "/"), VARIABLE, ([, braced, fallback, ofOpenCode, bare]) => {
    const variable = braced ?? ofOpenCode ?? (dialect === "gemini" ? bare : undefined);
    return variable === undefined ? undefined : (folderFor(variable) ?? { variable, fallback });
  });
}

/** A shell line, whose other variables are the shell's to expand. */
export function parseShellLine(text: string): Template {
  return split(text.replaceAll(SEPARATOR, "/"), /\$\{(\w+)\}|\$(\w+)/g, ([, braced, bare = ""]) =>
    folderFor(braced ?? bare),
  );
}

/** Claude Code runs both of these wherever they stand, in a code block too. */
const SHELL = /(?<=^|\s)!`(?<inline>[^`]+)`|```!\s*\n?(?<fenced>[^]*?)\n?```/gm;
const ARGUMENT = /\$ARGUMENTS\[(?<index>\d+)\]|\$ARGUMENTS\b|\$(?<digit>\d)(?![\w]|[.,]\d)|\$\{CLAUDE_PLUGIN_ROOT\}/g;
const CODE_BLOCK = /(^ *```[^]*?^ *```)/m;

export function shellLinesIn(text: string): string[] {
  return [...text.matchAll(SHELL)].map(({ groups }) => (groups?.inline ?? groups?.fenced ?? "").trim());
}

/** Claude Code counts arguments from 0. In a code block, `$1` is more likely the sample's own. */
function parseArguments(text: string): Prompt {
  return text.split(CODE_BLOCK).flatMap((stretch, position) =>
    split(stretch, ARGUMENT, ({ 0: written, groups = {} }): Prompt[number] | undefined => {
      if (groups.digit && position % 2 === 1) return undefined;
      if (written.startsWith("${")) return { folder: "item" };
      const index = groups.index ?? groups.digit;
      return { argument: index === undefined ? "all" : Number(index) + 1 };
    }),
  );
}

export function parsePrompt(text: string, dialect: string): Prompt {
  if (dialect === "gemini") {
    return split(text, /\{\{args\}\}|!\{((?:[^{}]|\{\{args\}\}|\{[^{}]*\})*)\}/g, ([, shell]) =>
      shell === undefined ? { argument: "all" as const } : { shell: shell.trim() },
    );
  }
  // OpenCode counts from 1, and takes an argument or a shell line wherever it stands.
  if (dialect === "opencode") {
    return split(text, /!`([^`]+)`|\$ARGUMENTS|\$([1-9]\d*)/g, ([, shell, position]) =>
      shell === undefined ? { argument: position ? Number(position) : ("all" as const) } : { shell: shell.trim() },
    );
  }
  const parts = split(text, SHELL, ({ groups }) => ({ shell: (groups?.inline ?? groups?.fenced ?? "").trim() }));
  return parts.flatMap((part) => (typeof part === "string" ? parseArguments(part) : part));
}
