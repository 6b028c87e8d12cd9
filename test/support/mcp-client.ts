import { Client, type ClientOptions } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { type Folder, PROGRAM, PROGRAM_ARGS } from "./sandbox.js";

interface McpOptions {
  args?: string[];
  env?: Record<string, string>;
  options?: ClientOptions;
}

/** The official client, connected to the built binary's server in a sandbox folder. */
export async function mcpClient(folder: Folder, { args = [], env = {}, options = {} }: McpOptions = {}) {
  const client = new Client({ name: "test", version: "1.0.0" }, options);
  onTestFinished(() => client.close());
  await client.connect(
    new StdioClientTransport({
      command: PROGRAM,
      args: [...PROGRAM_ARGS, "mcp", ...args],
      cwd: folder.root,
      env: { ...folder.env, ...env },
    }),
  );
  async function textOf(name: string, input: Record<string, unknown>, isError: boolean) {
    const result = await client.callTool({ name, arguments: input });
    const text = result.content.map((part) => (part.type === "text" ? part.text : "")).join("\n");
    if ((result.isError ?? false) !== isError) throw new Error(`${name}: isError is ${result.isError}\n${text}`);
    return text;
  }
  return Object.assign(client, {
    /** The text of a call that must succeed. */
    ask: (name: string, input: Record<string, unknown> = {}) => textOf(name, input, false),
    /** The text of a call that must be a tool error. */
    refusal: (name: string, input: Record<string, unknown> = {}) => textOf(name, input, true),
  });
}
