/** MCP servers and hooks, from the entries of a settings file in any tool's shape. */
import { lineAt } from "../../base/error.js";
import { isObject, listOf } from "../../base/records.js";
import { shellWord } from "../../base/shell.js";
import { builtInToolsFor, eventFor, isGeminiEvent, onlyForOf, toolSettingsOf } from "./dialects.js";
import { type Fields, invalidItem, textField } from "./frontmatter.js";
import type { Hook, HookHandler, McpConnection, McpServer, Template } from "./item.js";
import { parseShellLine, parseTemplate } from "./placeholders.js";

export interface SettingsFile {
  /** As messages name it. */
  readonly file: string;
  readonly text: string;
  readonly data: Fields;
  /** The tool that it was written for, where its place shows that. */
  readonly dialect: string;
}

function invalidEntry({ file, text }: SettingsFile, key: string, message: string): Error {
  return invalidItem(file, lineAt(text, Math.max(text.indexOf(JSON.stringify(key)), 0)), message);
}

/** By name. An entry of APM's that only names a server of a registry is left as that text. */
export function serverEntries({ data, file }: SettingsFile): [string, unknown][] {
  if (file.endsWith(".yml")) {
    const listed = isObject(data.dependencies) ? listOf<unknown>(data.dependencies.mcp) : [];
    return listed.map((entry) =>
      isObject(entry) && entry.registry === false
        ? [String(entry.name), entry]
        : ["", isObject(entry) ? entry.name : entry],
    );
  }
  // A plugin's `.mcp.json` may also hold the servers with no key above them.
  const servers = data.mcpServers ?? data.servers ?? data.mcp ?? (file.endsWith("mcp.json") ? data : {});
  return Object.entries(isObject(servers) ? servers : {}).filter(([name]) => name !== "$schema");
}

const CONNECTION_KEYS = [
  "type",
  "transport",
  "command",
  "args",
  "env",
  "environment",
  "cwd",
  "url",
  "httpUrl",
  "headers",
];

export function toServer(
  settings: SettingsFile,
  name: string,
  entry: unknown,
): Pick<McpServer, "kind" | "description" | "connection" | "runs" | "onlyFor" | "toolSettings"> {
  const { dialect } = settings;
  if (!isObject(entry)) throw invalidEntry(settings, name, `the server \`${name}\` is not an object`);
  const template = (value: unknown): Template => parseTemplate(String(value), dialect);
  const pairsOf = (map: unknown): [string, unknown][] => Object.entries(isObject(map) ? map : {});
  const templates = (map: unknown): Record<string, Template> =>
    Object.fromEntries(pairsOf(map).map(([key, value]) => [key, template(value)]));
  const shown = (map: unknown, sign: string): string[] =>
    pairsOf(map).map(([key, value]) => `${key}${sign}${shellWord(String(value))}`);

  const [command, ...args] = [entry.command ?? [], entry.args ?? []].flat().map(String);
  const [url, env, type] = [
    textField(entry.httpUrl ?? entry.url),
    entry.env ?? entry.environment,
    entry.type ?? entry.transport,
  ];
  let connection: McpConnection;
  let runs: string;
  if (entry.command && command !== undefined) {
    const cwd = entry.cwd === undefined ? undefined : template(entry.cwd);
    connection = { transport: "stdio", command: template(command), args: args.map(template), env: templates(env), cwd };
    runs = [...shown(env, "="), ...[command, ...args].map(shellWord)].join(" ");
  } else if (url) {
    // For Gemini, `url` means server-sent events unless a type says otherwise.
    const isSse = type === "sse" || (dialect === "gemini" && !entry.httpUrl && type === undefined);
    connection = { transport: isSse ? "sse" : "http", url: template(url), headers: templates(entry.headers) };
    runs = [url, ...shown(entry.headers, ": ")].join(" ");
  } else throw invalidEntry(settings, name, `the server \`${name}\` has neither a \`command\` nor a \`url\``);
  const toolSettings = toolSettingsOf(entry, dialect, [...CONNECTION_KEYS, "name", "description", "registry"]);
  return {
    kind: "mcp",
    description: textField(entry.description) ?? "",
    connection,
    // A key such as `headersHelper` or `trust` runs or allows something too.
    runs: [
      runs,
      ...Object.values(toolSettings ?? {}).flatMap((keys) =>
        Object.entries(keys).map(([key, value]) => `${key}: ${JSON.stringify(value)}`),
      ),
    ],
    onlyFor: onlyForOf(entry),
    toolSettings,
  };
}

function hookDialect({ file, dialect }: SettingsFile, events: Fields): string {
  const names = Object.keys(events);
  if (names.some(isGeminiEvent)) return "gemini";
  if (!names.some((name) => /^[a-z]/.test(name))) return dialect;
  if (JSON.stringify(events).includes('"bash":')) return "copilot";
  // Rulesync has Cursor's shape, but hands one script to every tool.
  return /rulesync/.test(file) || !/cursor/i.test(file + JSON.stringify(events)) ? "claude" : "cursor";
}

/** `notes` gets a sentence for each handler that is no command. */
export function toHook(
  settings: SettingsFile,
  notes: string[],
): Pick<Hook, "kind" | "description" | "handlers" | "dialect" | "runs"> {
  const { data, file } = settings;
  const outer = isObject(data.hooks) ? data.hooks : data;
  const events = isObject(outer.hooks) ? outer.hooks : outer;
  const dialect = hookDialect(settings, events);
  const [handlers, runs] = [[] as HookHandler[], [] as string[]];
  for (const [written, groups] of Object.entries(events).filter(([, value]) => Array.isArray(value))) {
    for (const group of listOf<unknown>(groups)) {
      if (!isObject(group)) throw invalidEntry(settings, written, `an entry of \`${written}\` is not an object`);
      for (const handler of listOf<unknown>(group.hooks ?? group).filter(isObject)) {
        const line = textField(handler.command ?? handler.bash);
        if (!line || (handler.type ?? "command") !== "command") {
          notes.push(`\`${file}\` has a \`${written}\` hook that is no command, which is left out`);
          continue;
        }
        const command = [
          line,
          ...listOf<unknown>(handler.args).map((word) => `"${String(word).replaceAll(/["\\`]/g, "\\$&")}"`),
        ].join(" ");
        const matcher = textField(group.matcher)?.replaceAll(/\w+/g, (tool) =>
          dialect === "claude" ? tool : builtInToolsFor(tool).join("|"),
        );
        const timeout = Number(handler.timeout ?? handler.timeoutSec) / (dialect === "gemini" ? 1000 : 1);
        const event = eventFor(written);
        handlers.push({
          event,
          matcher: matcher || undefined,
          command: parseShellLine(command),
          timeoutSeconds: timeout > 0 ? timeout : undefined,
        });
        runs.push(`on ${event}${matcher ? ` (${matcher})` : ""}: ${command}`);
      }
    }
  }
  return { kind: "hook", description: textField(data.description) ?? "", handlers, dialect, runs };
}
