/** Items for OpenCode. */
import { OPENCODE_BLANK } from "../opencode.js";
import { lacksGrants, type PromptSyntax, renderPrompt } from "./command.js";
import { descriptionOf, markdownFile, withFolder } from "./files.js";
import type { ItemFormat } from "./format.js";
import { type McpSyntax, writeServer } from "./mcp.js";
import { PLACES, pathAt } from "./paths.js";
import { allowedTools, type ToolNames } from "./subagent.js";

const PATHS = PLACES.opencode;

/** Its permissions, one of which covers every change to a file. */
const TOOLS: ToolNames = {
  Bash: ["bash"],
  Read: ["read"],
  Write: ["edit"],
  Edit: ["edit"],
  MultiEdit: ["edit"],
  Grep: ["grep"],
  Glob: ["glob"],
  LS: ["list"],
  WebFetch: ["webfetch"],
  WebSearch: ["websearch"],
  TodoWrite: ["todowrite"],
  Skill: ["skill"],
};

/** The name of each tool of an MCP server has an underscore. */
const PERMISSIONS = [...new Set(Object.values(TOOLS).flat()), "codesearch", "lsp", "question", "task", "*_*"];

const PROMPT: PromptSyntax = {
  text: (text) => text.replaceAll(/\$(?=ARGUMENTS|\d)|!(?=`)/g, "$& "),
  argument: (position) => (position === "all" ? "$ARGUMENTS" : `$${position}`),
  // It would put arguments into the line unquoted, and it runs the line without asking.
  shell: (line) => (/`|\$ARGUMENTS|\$\d|\{\{args\}\}/.test(line) ? undefined : `!\`${line}\``),
};

const MCP: McpSyntax = {
  path: PATHS.mcp,
  key: "mcp",
  blank: OPENCODE_BLANK,
  special: /\{(?:env|file):/,
  variable: (name, fallback) => (fallback ? undefined : `{env:${name}}`),
  local: ({ command, args, env }) => ({ type: "local", command: [command, ...args], environment: env }),
  remote: (_transport, url, headers) => ({ type: "remote", url, headers }),
};

export const opencodeItems: ItemFormat = {
  tool: "opencode",
  title: "OpenCode",
  reads: {
    skill: /^\.(?:agents|claude|opencode)\/skills\//,
    command: /^\.opencode\/commands?\//,
    subagent: /^\.opencode\/agents?\//,
    mcp: /^opencode\.jsonc?$/,
  },
  isLimit: (key) => key === "permission" || key === "tools",
  hasManualSkills: false,
  command(command, context) {
    const { text, lacks } = renderPrompt(command, PROMPT, context);
    const fields = { ...context.settings, description: descriptionOf(command) };
    return {
      outputs: [markdownFile(pathAt(PATHS.command, context.name), fields, text)],
      lacks: [...lacks, ...lacksGrants(command)],
    };
  },
  subagent(subagent, { name, settings, folder }) {
    const { allowed, lacks } = allowedTools(subagent, TOOLS);
    // An `allow` would override what the user's own settings ask about or deny.
    const denied = allowed && PERMISSIONS.filter((tool) => !allowed.includes(tool));
    const permission = denied && Object.fromEntries(denied.map((tool) => [tool, "deny"]));
    const fields = { mode: "subagent", permission, ...settings, description: descriptionOf(subagent) };
    return { outputs: [markdownFile(pathAt(PATHS.subagent, name), fields, withFolder(subagent.body, folder))], lacks };
  },
  mcp: (server, context) => writeServer(server, context, MCP),
  hook: () => ({ refused: "it has plugins in the place of hooks" }),
};
