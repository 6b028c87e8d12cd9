/** Carries a subagent's limits over to a tool that has other names for its built-in tools. */
import { quoteAll } from "../../base/words.js";
import type { Subagent } from "../../formats/items/item.js";

/** A tool's own built-in tools, under the name of the one of Claude Code that allows as much. */
export type ToolNames = Readonly<Record<string, readonly string[]>>;

export const NO_TOOL_LIMITS = "it cannot limit a subagent to some tools";

export function isLimited({ tools, disallowedTools = [] }: Subagent): boolean {
  return tools !== undefined || disallowedTools.length > 0;
}

export const namesIn = (names: ToolNames, tool: string): readonly string[] =>
  Object.hasOwn(names, tool) ? (names[tool] ?? []) : [];

/** The server and the tool in a name such as `mcp__tracker__search`. No tool, or `*`, stands for all. */
function mcpToolOf(name: string): { server: string; tool: string } | undefined {
  const [, server, tool = "*"] = /^mcp__([\w-]+?)(?:__([\w*-]+))?$/.exec(name) ?? [];
  return server === undefined ? undefined : { server, tool };
}

/**
 * The only tools that the subagent may use, or `undefined` for all. A grant for some uses, as in `Bash(git:*)`, gives
 * nothing, and a ban on some uses bans them all.
 */
export function allowedTools(
  subagent: Subagent,
  names: ToolNames,
  mcpName?: (server: string, tool: string) => string,
): { allowed?: string[]; lacks: string[] } {
  if (!isLimited(subagent)) return { lacks: [] };
  const { tools, disallowedTools = [] } = subagent;
  const bans = disallowedTools.map((tool) => tool.replace(/\(.*/s, ""));
  const banned = new Set(bans.flatMap((tool) => namesIn(names, tool)));
  const translate = (tool: string): readonly string[] => {
    const mcp = mcpToolOf(tool);
    if (!mcp) return namesIn(names, tool).filter((name) => !banned.has(name));
    const isBanned = bans.some((ban) => ban === "mcp__*" || mcpToolOf(ban)?.server === mcp.server);
    return isBanned || !mcpName ? [] : [mcpName(mcp.server, mcp.tool)];
  };
  const allowed = [...new Set((tools ?? Object.keys(names)).flatMap(translate))];
  if (!tools) return { allowed, lacks: ["MCP tools, since its ban on some tools became a list of the others"] };
  const lost = tools.filter((tool) => !disallowedTools.includes(tool) && translate(tool).length === 0);
  return { allowed, lacks: lost.length > 0 ? [`the use of ${quoteAll(lost)}`] : [] };
}
