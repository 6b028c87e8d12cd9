/** OpenCode. It has plugins in the place of hooks. */
import type { CodingTool } from "./tool.js";

export const OPENCODE_CONFIG = "opencode.json";
const SETTINGS = [OPENCODE_CONFIG, "opencode.jsonc"];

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
