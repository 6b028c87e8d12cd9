/** All the tools, and what is true of them together. */
import type { Vendor } from "../../schema/generated/output/hook.js";
import { DEFAULT_LINK_NAMES } from "../base/agent-files.js";
import { statOf } from "../base/files.js";
import { claude, MCP_FILE } from "./claude.js";
import { codex } from "./codex.js";
import { copilot } from "./copilot.js";
import { cursor } from "./cursor.js";
import { gemini } from "./gemini.js";
import { opencode } from "./opencode.js";
import type { CodingTool, GuardedPaths, HookedTool } from "./tool.js";

export const HOOKED_TOOLS: Readonly<Record<Vendor, HookedTool>> = { claude, codex, gemini, cursor };

/** The names of the tools whose hooks `contexts` answers. */
export const VENDORS: readonly Vendor[] = Object.values(HOOKED_TOOLS).map(({ name }) => name);

export const CODING_TOOLS: readonly CodingTool[] = [...Object.values(HOOKED_TOOLS), copilot, opencode];

/** Generated subagent files list these patterns, so another order would put every project's out of date. */
export const GUARDED: GuardedPaths = {
  instructions: [...DEFAULT_LINK_NAMES, ...CODING_TOOLS.flatMap(({ guarded }) => guarded?.instructions ?? []).sort()],
  settings: [...CODING_TOOLS.flatMap(({ guarded }) => guarded?.settings ?? []), MCP_FILE],
};

export function isUsedIn(root: string, { signs }: CodingTool): boolean {
  return signs.some((sign) => statOf(`${root}/${sign}`));
}
