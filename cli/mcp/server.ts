/** The MCP server. Every call looks at the project anew, so a lock that changes under it is seen at once. */
import { finished } from "node:stream/promises";
import { stripVTControlCharacters } from "node:util";
import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { strictObject } from "zod";
import { toContextsError } from "../../core/base/error.js";
import type { Session } from "../../core/base/session.js";
import packageJson from "../../package.json" with { type: "json" };
import { hintLines } from "../ui/errors.js";
import { printable, printNote } from "../ui/terminal.js";
import type { McpServerOptions, McpTool } from "./tool.js";
import checkPaths from "./tools/check-paths.js";
import context from "./tools/context.js";
import contract from "./tools/contract.js";
import items from "./tools/items.js";
import node from "./tools/node.js";
import propose from "./tools/propose.js";
import search from "./tools/search.js";
import status from "./tools/status.js";
import { warmUp } from "./warm-up.js";

const TOOLS: Readonly<Record<string, McpTool>> = {
  get_context: context,
  search_nodes: search,
  read_node: node,
  get_contract: contract,
  check_paths: checkPaths,
  get_status: status,
  list_items: items,
  propose_change: propose,
};

const INSTRUCTIONS =
  "This project's conventions and decisions are a tree of owned markdown nodes, pinned by `contexts`. " +
  "Before you change code, call get_context and check_paths with the files that you mean to touch. " +
  "For a topic, call search_nodes and then read_node. Paths start at the project's root.";

const READ_ONLY = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };

function textResult(text: string): CallToolResult {
  // Lines are shared with the commands, which `FORCE_COLOR` paints.
  return { content: [{ type: "text", text: stripVTControlCharacters(printable(text)) }] };
}

async function call(tool: McpTool, input: Record<string, unknown>, options: McpServerOptions): Promise<CallToolResult> {
  try {
    const paragraphs = (await tool.run(input, options)).map((lines) => [lines].flat().join("\n"));
    return textResult(paragraphs.filter((text) => text !== "").join("\n\n"));
  } catch (thrown) {
    const { message, hint } = toContextsError(thrown);
    return { ...textResult([`error: ${message}`, ...hintLines(hint)].join("\n")), isError: true };
  }
}

function createServer(options: McpServerOptions): McpServer {
  const server = new McpServer({ name: "contexts", version: packageJson.version }, { instructions: INSTRUCTIONS });
  for (const [name, tool] of Object.entries(TOOLS)) {
    const { title, description, input } = tool;
    const annotations = { ...READ_ONLY, readOnlyHint: !tool.writes };
    const config = { title, description, inputSchema: strictObject(input), annotations };
    server.registerTool(name, config, (given) => call(tool, given, options));
  }
  return server;
}

/** Serves until the client closes standard input. */
export async function serveMcp(session: Session, agent: string | undefined): Promise<void> {
  const warming = warmUp(session);
  const options = { session, agent, indexed: warming.done };
  const connection = serveStdio(() => createServer(options), { onerror: ({ message }) => printNote(message) });
  await finished(process.stdin, { writable: false });
  await Promise.all([connection.close(), warming.stop()]);
}
