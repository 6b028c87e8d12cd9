/** MCP servers, from the entries of a settings file in any tool's shape. */
import { isObject, listOf } from "../../base/records.js";
import { shellWord } from "../../base/shell.js";
import { onlyForOf, toolSettingsOf } from "./dialects.js";
import { type Fields, textField } from "./frontmatter.js";
import type { McpConnection, McpServer, Template } from "./item.js";
import { parseTemplate } from "./placeholders.js";
import { invalidEntry, pairsOf, type SettingsFile, wordOf } from "./settings-file.js";

export interface ServerEntry {
  readonly name: string;
  readonly entry: unknown;
  /** It only names a server of a registry, as APM allows. */
  readonly isInRegistry?: boolean;
}

export function serverEntries({ data, file }: SettingsFile): ServerEntry[] {
  if (file.endsWith(".yml")) {
    return listOf<unknown>(isObject(data.dependencies) ? data.dependencies.mcp : []).map((entry) =>
      isObject(entry)
        ? { name: wordOf(entry.name), entry, isInRegistry: entry.registry !== false }
        : { name: wordOf(entry), entry, isInRegistry: true },
    );
  }
  // A plugin's file may also hold the servers with no key above them.
  const isBare = /mcp[^/]*\.json$/.test(file) || Object.values(data).some((one) => isObject(one) && "command" in one);
  const servers =
    data.mcpServers ?? data.servers ?? data.mcp ?? (isBare && !file.endsWith("settings.json") ? data : {});
  return Object.entries(isObject(servers) ? servers : {}).flatMap(([name, entry]) =>
    name.startsWith("$") ? [] : { name, entry },
  );
}

const KNOWN_KEYS = [
  "name",
  "description",
  "registry",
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
/** Options of `uv`, `bun` and `npm` that name the folder of the program. */
const FOLDER_OPTIONS = ["--directory", "--project", "--cwd", "--prefix"];

interface Connection {
  readonly connection: McpConnection;
  /** As a person is shown it. */
  readonly line: string;
}

const templatesOf = (pairs: readonly [string, string][], dialect: string): Record<string, Template> =>
  Object.fromEntries(pairs.map(([key, value]) => [key, parseTemplate(value, dialect)]));

function localConnection({ dialect, rewrite }: SettingsFile, entry: Fields): Connection {
  const written = [entry.command, entry.args ?? []].flat().map(wordOf);
  const words = written.map((word, at) =>
    FOLDER_OPTIONS.includes(written[at - 1] ?? "") ? rewrite.folder(word) : rewrite.scripts(word),
  );
  const [command = [], ...args] = words.map((word) => parseTemplate(word, dialect));
  const env = pairsOf(entry.env ?? entry.environment);
  const folder = entry.cwd === undefined ? undefined : rewrite.folder(wordOf(entry.cwd));
  const cwd = folder === undefined ? undefined : parseTemplate(folder, dialect);
  const line = [
    ...(folder === undefined ? [] : [`cd ${shellWord(folder)} &&`]),
    ...env.map(([key, value]) => `${key}=${shellWord(value)}`),
    ...words.map(shellWord),
  ].join(" ");
  return { connection: { transport: "stdio", command, args, env: templatesOf(env, dialect), cwd }, line };
}

function remoteConnection({ dialect }: SettingsFile, entry: Fields, url: string): Connection {
  const type = entry.type ?? entry.transport;
  // For Gemini, `url` means server-sent events unless a type says otherwise.
  const isSse = type === "sse" || (dialect === "gemini" && !entry.httpUrl && type === undefined);
  const headers = pairsOf(entry.headers);
  return {
    connection: {
      transport: isSse ? "sse" : "http",
      url: parseTemplate(url, dialect),
      headers: templatesOf(headers, dialect),
    },
    line: [url, ...headers.map(([key, value]) => `${key}: ${shellWord(value)}`)].join(" "),
  };
}

/** Some keys show which tool the entry was written for, and limit the server only there. */
function dialectOfKeys(entry: Fields, otherwise: string): string {
  if (["includeTools", "excludeTools", "httpUrl", "trust"].some((key) => key in entry)) return "gemini";
  return Array.isArray(entry.tools) ? "copilot" : otherwise;
}

export function toServer(
  settings: SettingsFile,
  { name, entry }: ServerEntry,
): Pick<McpServer, "kind" | "description" | "connection" | "runs" | "onlyFor" | "toolSettings"> {
  if (!isObject(entry)) throw invalidEntry(settings, name, `the server \`${name}\` is not an object`);
  const url = textField(entry.httpUrl ?? entry.url);
  const isLocal = wordOf(listOf<unknown>(entry.command)[0]) !== "";
  if (!isLocal && !url) {
    throw invalidEntry(settings, name, `the server \`${name}\` has neither a \`command\` nor a \`url\``);
  }
  const { connection, line } =
    url && !isLocal ? remoteConnection(settings, entry, url) : localConnection(settings, entry);
  const hasAllTools = listOf<unknown>(entry.tools).includes("*");
  const known = [...KNOWN_KEYS, ...(hasAllTools ? ["tools"] : [])];
  const toolSettings = toolSettingsOf(entry, dialectOfKeys(entry, settings.dialect), known);
  // A key such as `headersHelper` or `trust` runs or allows something too.
  const others = Object.values(toolSettings ?? {}).flatMap((keys) =>
    Object.entries(keys).map(([key, value]) => `${key}: ${JSON.stringify(value)}`),
  );
  return {
    kind: "mcp",
    description: textField(entry.description) ?? "",
    connection,
    runs: [line, ...others],
    onlyFor: onlyForOf(entry),
    toolSettings,
  };
}
