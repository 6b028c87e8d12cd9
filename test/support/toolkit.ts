/** A plugin with a skill, a subagent, two servers and a hook, for tests of what items do to the disk. */
import { type Files, type Sandbox, sandbox } from "./sandbox.js";

export const skillFile = (name: string, body = "Use it.") =>
  `---\nname: ${name}\ndescription: Works on ${name}.\n---\n\n${body}\n`;

export const serversFile = (...names: string[]) =>
  JSON.stringify({ mcpServers: Object.fromEntries(names.map((name) => [name, { command: name, args: ["-y"] }])) });

export function hooksFile(script: string) {
  const command = ["sh $", "{CLAUDE_PLUGIN_ROOT}/", script].join("");
  return JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: "command", command }] }] } });
}

export const TOOLKIT = {
  ".claude-plugin/plugin.json": '{"name": "kit"}',
  "skills/pdf/SKILL.md": skillFile("pdf"),
  "skills/pdf/forms.md": "Forms.\n",
  "skills/pdf/scripts/fill.py": "print(1)\n",
  "agents/critic.md": "---\nname: critic\ndescription: Reviews.\n---\n\nReview.\n",
  ".mcp.json": serversFile("tracker", "wiki"),
  "hooks/hooks.json": hooksFile("hooks/start.sh"),
  "hooks/start.sh": "echo start\n",
};

export const RUNNING = ["mcp:tracker", "mcp:wiki", "hook:kit"];
export const ADD_TOOLKIT = ["add", "acme/kit", "--tool", "claude", "codex", "--allow-run", ...RUNNING];

/** The source `acme/kit`, and a project with these files committed. */
export function toolkit(files: Files = {}, box: Sandbox = sandbox()) {
  return { box, source: box.github("acme/kit", TOOLKIT), project: box.repo("project", { "main.c": "", ...files }) };
}

/** The same, with all of it added and committed. */
export async function withToolkit(files?: Files, ...flags: string[]) {
  const world = toolkit(files);
  await world.project.ok(...ADD_TOOLKIT, ...flags);
  world.project.commit();
  return world;
}
