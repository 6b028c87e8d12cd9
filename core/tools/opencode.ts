/** OpenCode. It has plugins in the place of hooks. */
import type { CodingTool, PluginHooks } from "./tool.js";

export const OPENCODE_CONFIG = "opencode.json";
/** It merges this file with the other, and joins their `instructions`. */
export const OPENCODE_PRIVATE_CONFIG = `.opencode/${OPENCODE_CONFIG}`;
/** It adds this line to a file that lacks it. */
export const OPENCODE_BLANK = '{\n  "$schema": "https://opencode.ai/config.json"\n}\n';
const SETTINGS = [OPENCODE_CONFIG, "opencode.jsonc"];
const FILE_TOOLS = ["write", "edit", "multiedit"];

/** Other tools keep their plans in the home folder. In a git repository, OpenCode's are inside the project. */
export const isPlanFile = (path: string): boolean => /^\.opencode\/plans\/\d+-[\w-]+\.md$/.test(path);

const PLUGIN = `// Written by \`contexts setup\`. It briefs each session, and has \`contexts\` check each write.
import { spawnSync } from "node:child_process";

const WRITING_TOOLS = [${[...FILE_TOOLS, "apply_patch"].map((tool) => `"${tool}"`).join(", ")}];

export const ContextsPlugin = async ({ directory }) => {
  const subagents = new Map();
  const briefings = new Map();

  // Where \`contexts\` is not installed, there is no answer and the call goes ahead.
  function hook(event, fields) {
    const options = { cwd: directory, input: JSON.stringify(fields), shell: true, timeout: 60_000, windowsHide: true };
    const { status, stdout } = spawnSync(\`contexts hook \${event} --vendor opencode\`, options);
    return status === 0 && stdout.length > 0 ? JSON.parse(stdout) : {};
  }

  return {
    "chat.message": async ({ sessionID }, { message: { agent } }) => {
      subagents.set(sessionID, agent?.startsWith("contexts-") ? agent : undefined);
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      // A subagent has its contract in its prompt.
      if (subagents.get(sessionID)) return;
      if (!briefings.has(sessionID)) briefings.set(sessionID, hook("session-start", {}).context);
      // Some models take only one system message.
      system.push([system.pop(), briefings.get(sessionID)].filter(Boolean).join("\\n\\n"));
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!WRITING_TOOLS.includes(tool)) return;
      const { decision, reason } = hook("pre-tool-use", {
        hook_event_name: "tool.execute.before",
        tool_name: tool,
        tool_input: args,
        agent_type: subagents.get(sessionID),
      });
      if (decision) throw new Error(reason);
    },
  };
};
`;

export const opencode: CodingTool<PluginHooks> = {
  name: "opencode",
  loading: {
    linkName: "AGENTS.md",
    from: "git-root",
    names: ["AGENTS.md"],
    takes: "all",
    fallbacks: ["CLAUDE.md", "CONTEXT.md"],
    followsImports: false,
  },
  signs: [".opencode", ...SETTINGS],
  byProducts: [".gitignore", "node_modules", "package.json", "package-lock.json", "bun.lock"].map(
    (name) => `.opencode/${name}`,
  ),
  configuration: {
    instructions: ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"],
    settings: [".opencode/", ...SETTINGS, "**/.agents/skills/"],
  },
  hooks: {
    file: ".opencode/plugins/contexts.js",
    plugin: PLUGIN,
    fileTools: FILE_TOOLS,
    asks: false,
    decision: (decision, reason) => ({ decision, reason }),
    briefing: (context) => ({ context }),
  },
};
