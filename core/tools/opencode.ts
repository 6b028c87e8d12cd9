/** OpenCode. It has plugins in the place of hooks. */
import type { CodingTool } from "./tool.js";

const SETTINGS = ["opencode.json", "opencode.jsonc"];

export const opencode: CodingTool = {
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
  configuration: {
    instructions: ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"],
    settings: [".opencode/", ...SETTINGS, "**/.agents/skills/"],
  },
};
