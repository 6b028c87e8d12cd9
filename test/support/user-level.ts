/** One person's source, with instructions and an item of every kind, for tests of the user-level install. */
import { type Sandbox, sandbox } from "./sandbox.js";
import { hooksFile, skillFile } from "./toolkit.js";

/** An MCP server with one tool. It lies among the item's files, so it starts only if those are found. */
const SERVER = `require("node:readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "notes", version: "1" } },
    "tools/list": { tools: [{ name: "find_note", description: "Finds a note.", inputSchema: { type: "object", properties: {} } }] },
    "tools/call": { content: [{ type: "text", text: "Buy milk." }] },
  };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? {} }));
});
`;

const PERSONAL = {
  "contexts.yml": [
    'mappings:\n  ".": { context_source: ./me.md }\n  src: { context_source: ./code.md }',
    "skills: [skills/*]\nrules: [rules/*.md]\ncommands: [commands/*.md]\nsubagents: [agents/*.md]",
    "mcp: [.mcp.json]\nhooks: [hooks/hooks.json]\n",
  ].join("\n"),
  "me.md": "I like short answers. See [my style](style.md).\n\n@tone.md\n\n@.credentials.json\n",
  "style.md": "Tabs.\n",
  "tone.md": "Be plain with me.\n",
  "code.md": "About a project's code.\n",
  ".claude-plugin/plugin.json": '{"name": "me"}',
  "skills/pdf/SKILL.md": skillFile("pdf"),
  "skills/pdf/forms.md": "Forms.\n",
  "agents/critic.md": "---\nname: critic\ndescription: Finds weak spots.\n---\n\nReview.\n",
  "commands/standup.md": "---\ndescription: Sums up.\n---\n\nSum up.\n",
  "rules/sql.md": '---\npaths: ["**/*.sql"]\n---\n\nNo stars.\n',
  ".mcp.json": JSON.stringify({
    mcpServers: { notes: { command: "node", args: [["$", "{CLAUDE_PLUGIN_ROOT}/notes.cjs"].join("")] } },
  }),
  "notes.cjs": SERVER,
  "hooks/hooks.json": hooksFile("hooks/start.sh"),
  "hooks/start.sh": 'echo started >> "$CLAUDE_PROJECT_DIR/started"\n',
};

export const ADD_PERSONAL = ["add", "-g", "me/context", "--allow-run", "mcp:notes", "hook:me"];
export const FIVE_TOOLS = ["claude", "codex", "gemini", "copilot", "opencode"];

/** The source `me/context`, the home folder, and a project in it. */
export function personalWorld(box: Sandbox = sandbox()) {
  const source = box.github("me/context", PERSONAL);
  return { box, source, home: box.sub("home"), project: box.repo("home/work/shop", { "main.c": "" }) };
}
