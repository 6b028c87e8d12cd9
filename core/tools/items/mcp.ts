/** What the tools' forms of an MCP server share. */
import { depthOf } from "../../base/paths.js";
import { shellWord } from "../../base/shell.js";
import type { McpConnection, McpServer, Template } from "../../formats/items/item.js";
import { withoutEmpty } from "./files.js";
import type { Settings, WriteContext, Written } from "./format.js";
import { CURRENT_PROJECT, exportFolders, folderWith, homeWord, isInHome, templateWord } from "./shell.js";
import type { ToolOutput } from "./translation.js";

export type LocalConnection = Extract<McpConnection, { transport: "stdio" }>;
export type RemoteConnection = Exclude<McpConnection, LocalConnection>;

type Texts = Readonly<Record<string, string>>;

export interface Launch {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Texts;
}

export interface McpSyntax {
  readonly path: string;
  readonly key: string;
  readonly blank?: string;
  /** Matches plain text that the tool would take for a reference. */
  readonly special: RegExp;
  /** `undefined` for a reference that the tool cannot spell. */
  readonly variable: (name: string, fallback: string | undefined) => string | undefined;
  /** How a path from the project's root starts, for a tool that can name the root. */
  readonly root?: string;
  /** Whether it hands a server only the variables that its entry names. */
  readonly filtersEnvironment?: boolean;
  readonly local: (launch: Launch) => Settings;
  readonly remote: (transport: RemoteConnection["transport"], url: string, headers: Texts) => Settings;
}

export const UNSPELLABLE = "it cannot spell the variables or the text in the server's URL and headers";

/** `undefined` unless the tool would read the result as the template means it. */
function spell(template: Template, syntax: Pick<McpSyntax, "special" | "variable">): string | undefined {
  const parts = template.map((part) => {
    if (typeof part === "string") return syntax.special.test(part) ? undefined : part;
    if ("folder" in part || /[${}]/.test(part.variable + (part.fallback ?? ""))) return undefined;
    return syntax.variable(part.variable, part.fallback);
  });
  return parts.includes(undefined) ? undefined : parts.join("");
}

function spellAll(templates: Readonly<Record<string, Template>>, syntax: McpSyntax): Texts | undefined {
  const entries = Object.entries(templates).map(([key, template]) => [key, spell(template, syntax)] as const);
  const isSpelled = entries.every(([key, text]) => text !== undefined && !syntax.special.test(key));
  return isSpelled ? (Object.fromEntries(entries) as Texts) : undefined;
}

export function variablesOf({ command, args, env, cwd = [] }: LocalConnection): string[] {
  const parts = [command, ...args, ...Object.values(env), cwd].flat();
  return [...new Set(parts.flatMap((part) => (typeof part === "object" && "variable" in part ? part.variable : [])))];
}

/**
 * Starts a server through a script, where a tool's settings cannot say how. No tool expands anything in that file, so
 * the shell alone reads the variables.
 */
export function throughScript(
  connection: LocalConnection,
  context: WriteContext,
  root?: string,
): { script: ToolOutput; command: string; args: string[] } {
  const { command, args, env, cwd } = connection;
  const path = `${context.filesFolder}/start-${context.name}.contexts.sh`;
  const assignments = Object.entries(env).map(([name, value]) => templateWord([`${name}=`, ...value]));
  const above = `$(CDPATH= cd "$(dirname "$0")${"/..".repeat(depthOf(context.filesFolder))}" && pwd)`;
  const lines = [
    "#!/bin/sh",
    exportFolders(isInHome(context.folder) ? CURRENT_PROJECT : above, context.folder),
    ...(cwd ? ['cd "$CLAUDE_PROJECT_DIR" || exit', `CDPATH= cd -- ${templateWord(cwd)} || exit`] : []),
    `set -- ${[command, ...args].map(templateWord).join(" ")}`,
    ...(assignments.length > 0 ? [`export ${assignments.join(" ")}`] : []),
    'exec "$@"',
  ];
  const script: ToolOutput = { kind: "file", path, content: `${lines.join("\n")}\n` };
  if (isInHome(context.folder)) return { script, command: "sh", args: ["-c", `exec sh ${homeWord(path)}`] };
  const start = root === undefined ? ["-c", `exec sh "${folderWith(path)}"${shellWord(`/${path}`)}`] : [root + path];
  return { script, command: "sh", args: start };
}

export function serverEntry(
  { path, key, blank }: Pick<McpSyntax, "path" | "key" | "blank">,
  { name, settings }: WriteContext,
  entry: Settings,
): ToolOutput {
  const value = { ...settings, ...withoutEmpty(entry) };
  return { kind: "member", path, keys: [key, name], value, ...(blank && { blank }) };
}

export function writeServer({ connection }: McpServer, context: WriteContext, syntax: McpSyntax): Written {
  if (connection.transport !== "stdio") {
    const [url, headers] = [spell(connection.url, syntax), spellAll(connection.headers, syntax)];
    if (url === undefined || !headers) return { refused: UNSPELLABLE };
    return { outputs: [serverEntry(syntax, context, syntax.remote(connection.transport, url, headers))] };
  }
  const words = [connection.command, ...connection.args].map((word) => spell(word, syntax));
  const env = spellAll(connection.env, syntax);
  if (env && !connection.cwd && words.every((word) => word !== undefined)) {
    const [command = "", ...args] = words;
    return { outputs: [serverEntry(syntax, context, syntax.local({ command, args, env }))] };
  }
  const { script, ...launch } = throughScript(connection, context, syntax.root);
  const named = syntax.filtersEnvironment ? variablesOf(connection) : [];
  const passed = spellAll(
    Object.fromEntries(named.map((variable) => [variable, [{ variable, fallback: "" }]])),
    syntax,
  );
  return { outputs: [script, serverEntry(syntax, context, syntax.local({ ...launch, env: passed ?? {} }))] };
}

/** The syntax of the shell, which Claude Code, Copilot and Gemini CLI share. */
export const shellVariable = (name: string, fallback: string | undefined): string =>
  fallback === undefined ? `\${${name}}` : `\${${name}:-${fallback}}`;
