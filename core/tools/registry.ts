/** All the tools, and what is true of them together. */
import type { Vendor } from "../../schema/generated/output/hook.js";
import { statOf } from "../base/files.js";
import { claude } from "./claude.js";
import { codex } from "./codex.js";
import { copilot } from "./copilot.js";
import { cursor } from "./cursor.js";
import { gemini } from "./gemini.js";
import { opencode } from "./opencode.js";
import { OTHER_CONFIGURATION } from "./others.js";
import type { CodingTool, GuardedPaths, HookedTool, ToolName } from "./tool.js";

export const HOOKED_TOOLS: Readonly<Record<Vendor, HookedTool>> = { claude, codex, gemini, cursor };

/** The names of the tools whose hooks `contexts` answers. */
export const VENDORS: readonly Vendor[] = Object.values(HOOKED_TOOLS).map(({ name }) => name);

export const CODING_TOOLS: readonly CodingTool[] = [...Object.values(HOOKED_TOOLS), copilot, opencode];

const CONFIGURATIONS = [...CODING_TOOLS.map(({ configuration }) => configuration), OTHER_CONFIGURATION];

/** Every file that some tool reads as instructions or settings. */
export const TOOL_CONFIG_PATHS: GuardedPaths = {
  instructions: [...new Set(CONFIGURATIONS.flatMap(({ instructions }) => instructions))],
  settings: [...new Set(CONFIGURATIONS.flatMap(({ settings }) => settings))],
};

export function isUsedIn(root: string, { signs }: CodingTool): boolean {
  return signs.some((sign) => statOf(`${root}/${sign}`));
}

/** The tools that are seen, else Claude Code and Codex. */
export function toolsOrUsual(isSeen: (tool: CodingTool) => boolean): ToolName[] {
  const seen = CODING_TOOLS.filter(isSeen);
  return (seen.length > 0 ? seen : [claude, codex]).map(({ name }) => name);
}

/** The tools that a project shows signs of. */
export const toolsInUse = (root: string): ToolName[] => toolsOrUsual((tool) => isUsedIn(root, tool));
