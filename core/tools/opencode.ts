/** OpenCode. It has plugins in the place of hooks. */
import type { CodingTool } from "./tool.js";

export const OPENCODE_CONFIG = "opencode.json";
/** It merges this file with the other, and joins their `instructions`. */
export const OPENCODE_PRIVATE_CONFIG = `.opencode/${OPENCODE_CONFIG}`;
/** It adds this line to a file that lacks it. */
export const OPENCODE_BLANK = '{\n  "$schema": "https://opencode.ai/config.json"\n}\n';
const SETTINGS = [OPENCODE_CONFIG, "opencode.jsonc"];

export const opencode: CodingTool = {
  name: "opencode",
  loading: {
    linkName: "AGENTS.md",
    from: "git-root",
    names: ["AGENTS.md"],
    takes: "all",
    fallbacks: ["CLAUDE.md", "CONTEXT.md"],
    settings: SETTINGS,
    skills: {
      globs: [".opencode/skills/*/SKILL.md", ".agents/skills/*/SKILL.md", ".claude/skills/*/SKILL.md"],
      in: "every-folder",
      listsManual: true,
    },
  },
  signs: [".opencode", ...SETTINGS],
  byProducts: [".gitignore", "node_modules", "package.json", "package-lock.json", "bun.lock"].map(
    (name) => `.opencode/${name}`,
  ),
  configuration: {
    instructions: ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"],
    settings: [".opencode/", ...SETTINGS, "**/.agents/skills/"],
  },
};
