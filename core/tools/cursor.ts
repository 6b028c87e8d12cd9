import type { CodingTool, SettingsHooks } from "./tool.js";

const FILE_TOOLS = ["Write", "Delete"];
export const CURSOR_MCP = ".cursor/mcp.json";

export const cursor: CodingTool<SettingsHooks> = {
  name: "cursor",
  loading: {
    linkName: "AGENTS.md",
    from: "git-root",
    names: ["AGENTS.md"],
    takes: "all",
    rootNames: ["CLAUDE.md", ".cursorrules"],
    dropsCopies: true,
    startRules: { globs: [".cursor/rules/**/*.mdc"], in: "every-folder", alwaysKey: "alwaysApply" },
    skills: {
      globs: [
        ".cursor/skills/*/SKILL.md",
        ".agents/skills/*/SKILL.md",
        ".claude/skills/*/SKILL.md",
        ".codex/skills/*/SKILL.md",
      ],
      in: "every-folder",
      listsManual: false,
    },
    rules: /(?:^|\/)\.cursor\/rules\/.+\.mdc?$/,
  },
  signs: [".cursor", ".cursorrules", ".cursorignore"],
  configuration: {
    instructions: ["AGENTS.md", "CLAUDE.md", ".cursorrules", "**/.cursor/rules/"],
    settings: [".cursor/", ".cursorignore", "**/.agents/skills/"],
  },
  hooks: {
    file: ".cursor/hooks.json",
    blank: '{\n  "version": 1\n}\n',
    events: { "session-start": "sessionStart", "pre-tool-use": "preToolUse" },
    fileTools: FILE_TOOLS,
    matcher: FILE_TOOLS.join("|"),
    entry: (command) => ({ command }),
    runsClaudeHooks: true,
    asks: false,
    decision: (permission, reason) => ({ permission, user_message: reason, agent_message: reason }),
    noObjection: { permission: "allow" },
    briefing: (text) => ({ additional_context: text }),
  },
};
