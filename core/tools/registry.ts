/** All the tools, and what is true of them together. */

import { claude } from "./claude.js";
import { codex } from "./codex.js";
import { copilot } from "./copilot.js";
import { cursor } from "./cursor.js";
import { gemini } from "./gemini.js";
import { opencode } from "./opencode.js";
import { OTHER_CONFIGURATION } from "./others.js";
import type { CodingTool, GuardedPaths, ToolName } from "./tool.js";

export const TOOLS_BY_NAME: Readonly<Record<ToolName, CodingTool>> = {
  claude,
  codex,
  gemini,
  cursor,
  copilot,
  opencode,
};

export const TOOL_NAMES: readonly ToolName[] = Object.values(TOOLS_BY_NAME).map(({ name }) => name);

export const CODING_TOOLS: readonly CodingTool[] = Object.values(TOOLS_BY_NAME);

const CONFIGURATIONS = [...CODING_TOOLS.map(({ configuration }) => configuration), OTHER_CONFIGURATION];

/** Every file that some tool reads as instructions or settings. */
export const TOOL_CONFIG_PATHS: GuardedPaths = {
  instructions: [...new Set(CONFIGURATIONS.flatMap(({ instructions }) => instructions))],
  settings: [...new Set(CONFIGURATIONS.flatMap(({ settings }) => settings))],
};
