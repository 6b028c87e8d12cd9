/** Codex, and the part of OpenAI's Responses API that it needs. */
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import type { Agent } from "./agent.js";
import { type Step, textOf } from "./model-mock.js";

function itemOf(step: Step, id: string) {
  if ("say" in step) {
    return { type: "message", role: "assistant", id, content: [{ type: "output_text", text: step.say }] };
  }
  if ("call" in step) {
    const { call: name, namespace, args } = step;
    return { type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(args) };
  }
  const lines = step.text.replace(/\n$/, "").replaceAll(/^/gm, "+");
  const input = `*** Begin Patch\n*** Add File: ${step.write}\n${lines}\n*** End Patch\n`;
  return { type: "custom_tool_call", call_id: id, name: "apply_patch", input };
}

const settings = (url: string) => `
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false }

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
`;

/** The hooks that Codex finds in a folder, each with the hash under which a user trusts it. */
async function listHooks(cwd: string, { binary, env }) {
  const server = spawn(binary, ["app-server"], { cwd, env, stdio: ["pipe", "pipe", "ignore"] });
  const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } });
  let hooks: { key: string; currentHash: string }[] = [];
  for await (const line of createInterface(server.stdout)) {
    const { id, result } = JSON.parse(line);
    if (id === 1) send({ id: 2, method: "hooks/list", params: { cwds: [cwd] } });
    if (id === 2) {
      hooks = result.data[0].hooks;
      server.stdin.end();
    }
  }
  return hooks;
}

export const codex: Agent = {
  name: "codex",
  dialect: {
    route: /^\/v1\/responses$/,
    hear: ({ instructions = "", input, tools = [] }) => ({
      prompt: [
        instructions,
        ...input.filter(({ role, content }) => role && content).map(({ content }) => textOf(content)),
      ].join("\n"),
      tools: tools.flatMap((tool) => tool.tools?.map(({ name }) => `${tool.name}.${name}`) ?? tool.name ?? tool.type),
      results: input.filter(({ type }) => type?.endsWith("_call_output")).map(({ output }) => textOf(output)),
    }),
    events: (step, id) => [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item: itemOf(step, id) },
      { type: "response.completed", response: { id, usage: { input_tokens: 10, output_tokens: 5, total_tokens: 15 } } },
    ],
  },
  configure(home, url) {
    home.write({ ".codex/config.toml": settings(url) });
    return { MOCK_API_KEY: "dummy" };
  },
  headless: (prompt) => ["exec", "--json", "--trust", "--sandbox", "workspace-write", prompt],
  async trustHooks(folder, launch) {
    const record = (table: string, key: string, line: string) =>
      fs.appendFileSync(`${launch.env.HOME}/.codex/config.toml`, `[${table}.${JSON.stringify(key)}]\n${line}\n`);
    const repository = path.dirname(folder.git("rev-parse", "--path-format=absolute", "--git-common-dir"));
    record("projects", repository, 'trust_level = "trusted"');
    for (const { key, currentHash } of await listHooks(folder.root, launch)) {
      record("hooks.state", key, `trusted_hash = "${currentHash}"`);
    }
  },
};
