import path from "node:path";

const PLATFORM = `${process.platform}-${process.arch}`;

/**
 * The agent CLIs under test. docs/agent-support.md names the same versions. Install scripts are not run, so a CLI that
 * needs one to fill its `bin` is called in its platform's package.
 */
export const CLIS = {
  claude: { spec: "@anthropic-ai/claude-code@2.1.358", binary: `@anthropic-ai/claude-code-${PLATFORM}/claude` },
  codex: { spec: "@openai/codex@0.177.4", binary: ".bin/codex" },
  copilot: { spec: "@github/copilot@1.0.102", binary: ".bin/copilot" },
  gemini: { spec: "@google/gemini-cli@0.72.0", binary: ".bin/gemini" },
  opencode: { spec: "opencode-ai@1.19.5", binary: `opencode-${PLATFORM}/bin/opencode` },
};

/** They are installed below this folder, apart from the project's own packages. */
export const PREFIX = import.meta.dirname;

/** A full path, so that no agent which the machine happens to have can be run. */
export function binaryOf(name: keyof typeof CLIS): string {
  return path.join(PREFIX, "node_modules", CLIS[name].binary);
}
