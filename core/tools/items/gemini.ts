/** Items for Gemini CLI. It reads its settings only in the folder where it starts, so that folder is the root. */

import { shellWord } from "../../base/shell.js";
import type { Hook } from "../../formats/items/item.js";
import { lacksGrants, type PromptSyntax, renderPrompt } from "./command.js";
import { asLines, descriptionOf, markdownFile, tomlFile, withFolder } from "./files.js";
import type { ItemFormat, WriteContext, Written } from "./format.js";
import { adapterScript } from "./gemini-adapter.js";
import { type HookSyntax, lineOf, nestedEntry, sameNames, writeHook } from "./hook.js";
import { type McpSyntax, shellVariable, writeServer } from "./mcp.js";
import { PLACES, pathAt } from "./paths.js";
import { homeWord, isInHome } from "./shell.js";
import { allowedTools, type ToolNames } from "./subagent.js";

const PATHS = PLACES.gemini;

const TOOLS: ToolNames = {
  Bash: ["run_shell_command"],
  Read: ["read_file"],
  Write: ["write_file"],
  Edit: ["replace"],
  MultiEdit: ["replace"],
  Grep: ["grep_search"],
  Glob: ["glob", "list_directory"],
  LS: ["list_directory"],
  WebFetch: ["web_fetch"],
  WebSearch: ["google_web_search"],
  TodoWrite: ["write_todos"],
  Skill: ["activate_skill"],
};

/** It ends a shell line at the brace that balances the opening one. */
function hasBalancedBraces(line: string): boolean {
  let depth = 0;
  for (const [brace] of line.matchAll(/[{}]/g)) {
    depth += brace === "{" ? 1 : -1;
    if (depth < 0) return false;
  }
  return depth === 0;
}

const PROMPT: PromptSyntax = {
  // A `!` or `@` at the end could meet the brace of a placeholder.
  text: (text) => text.replaceAll(/[!@](?=\{|$)|\{(?=\{args\}\})/g, "$& "),
  argument: (position) => (position === "all" ? "{{args}}" : `<argument ${position} of: {{args}}>`),
  shell: (line) => (hasBalancedBraces(line) && !line.includes("$ARGUMENTS") ? `!{${line}}` : undefined),
};

const MCP: McpSyntax = {
  path: PATHS.settings,
  key: "mcpServers",
  special: /\$[\w{]/,
  variable: shellVariable,
  root: "./",
  filtersEnvironment: true,
  local: (launch) => ({ ...launch }),
  remote: (type, url, headers) => ({ type, url, headers }),
};

const HOOKS: HookSyntax = {
  tool: "gemini",
  path: PATHS.settings,
  events: {
    ...sameNames("SessionStart", "SessionEnd"),
    UserPromptSubmit: "BeforeAgent",
    PreToolUse: "BeforeTool",
    PostToolUse: "AfterTool",
    Stop: "AfterAgent",
  },
  tools: TOOLS,
  causes: "one",
  root: "$(pwd)",
  entry: (entry) => nestedEntry({ ...entry, seconds: entry.seconds && Math.round(entry.seconds * 1000) }),
};

const OWN_HOOKS: HookSyntax = {
  ...HOOKS,
  events: { ...HOOKS.events, PreCompact: "PreCompress" },
  tools: { ...TOOLS, Read: ["read_file", "read_many_files"] },
};

/** The tools that take the same arguments as those of Claude Code. */
const LIKE_CLAUDE = {
  run_shell_command: "Bash",
  read_file: "Read",
  write_file: "Write",
  replace: "Edit",
  google_web_search: "WebSearch",
};

function adaptedHook(hook: Hook, context: WriteContext): Written {
  const path = `${context.filesFolder}/gemini-${context.name}.contexts.cjs`;
  const tools = Object.fromEntries(Object.entries(LIKE_CLAUDE).map(([own, name]) => [name, [own]]));
  const written = writeHook(
    hook,
    context,
    { ...HOOKS, tools },
    (_handler, index) => `node ${isInHome(context.folder) ? homeWord(path) : shellWord(`./${path}`)} ${index}`,
  );
  if ("refused" in written) return written;
  const handlers = hook.handlers.map((handler) => [handler.event, lineOf(hook, handler, context, HOOKS)] as const);
  return {
    ...written,
    outputs: [{ kind: "file", path, content: adapterScript(handlers, LIKE_CLAUDE) }, ...written.outputs],
  };
}

export const geminiItems: ItemFormat = {
  tool: "gemini",
  title: "Gemini CLI",
  reads: {
    skill: /^\.(?:agents|gemini)\/skills\/[^/]+$/,
    command: /^\.gemini\/commands\//,
    subagent: /^\.gemini\/agents\//,
    mcp: /^\.gemini\/settings\.json$/,
    hook: /^\.gemini\/settings\.json$/,
  },
  isLimit: (key) => /^(?:includeT|excludeT|t)ools$/.test(key),
  hasManualSkills: false,
  command(command, context) {
    const { text, lacks } = renderPrompt(command, PROMPT, context);
    const fields = { ...context.settings, description: descriptionOf(command), prompt: asLines(text) };
    return {
      outputs: [tomlFile(pathAt(PATHS.command, context.name), fields)],
      lacks: [...lacks, ...lacksGrants(command)],
    };
  },
  subagent(subagent, { name, settings, folder }) {
    const { allowed, lacks } = allowedTools(subagent, TOOLS, (server, tool) => `mcp_${server}_${tool}`);
    const slug = name.toLowerCase().replaceAll(".", "-");
    const fields = { tools: allowed, ...settings, name: slug, description: descriptionOf(subagent) };
    // It takes `${word}` for an input of the subagent, and fails for want of it.
    const body = withFolder(subagent.body, folder).replaceAll(/\$(?=\{\w+\})/g, "$\\");
    return { outputs: [markdownFile(pathAt(PATHS.subagent, name), fields, body)], lacks };
  },
  mcp: (server, context) => writeServer(server, context, MCP),
  hook: (hook, context) =>
    hook.dialect === "claude" ? adaptedHook(hook, context) : writeHook(hook, context, OWN_HOOKS),
};
