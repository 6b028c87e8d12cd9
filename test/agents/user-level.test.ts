import { describe, expect, test } from "vitest";
import { ADD_PERSONAL, FIVE_TOOLS, personalWorld } from "../support/user-level.js";
import { type Agent, runAgent } from "./agent.js";
import { claude } from "./claude.js";
import { codex } from "./codex.js";
import { copilot } from "./copilot.js";
import { gemini } from "./gemini.js";
import { opencode } from "./opencode.js";

const times = (text: string, part: string) => text.split(part).length - 1;

/** Every variable leads to the usual name under `moved`, so that an agent's own settings are found there too. */
const movedTo = (moved: string) => ({
  CLAUDE_CONFIG_DIR: `${moved}/.claude`,
  CODEX_HOME: `${moved}/.codex`,
  COPILOT_HOME: `${moved}/.copilot`,
  GEMINI_CLI_HOME: moved,
  XDG_CONFIG_HOME: `${moved}/.config`,
});

/** How each tool is made to call the server. */
const TOOLS = [
  { agent: claude, call: "mcp__notes__find_note", args: ["--allowedTools", "mcp__notes"] },
  {
    agent: codex,
    call: "find_note",
    namespace: "mcp__notes",
    args: ["-c", 'mcp_servers.notes.default_tools_approval_mode="approve"'],
  },
  { agent: gemini, call: "mcp_notes_find_note", args: ["--allowed-mcp-server-names", "notes"] },
  { agent: copilot, call: "notes-find_note", args: ["--allow-tool", "notes"] },
  { agent: opencode, call: "notes_find_note" },
];

describe.each(TOOLS)("$agent.name", ({ agent, call, namespace, args }) => {
  test.each(["usual", "moved"])("gets the text once and the items from its %s folder", async (where) => {
    const { box, home, project } = personalWorld();
    const settings = where === "moved" ? box.sub("moved") : home;
    if (where === "moved") Object.assign(box.env, movedTo(settings.root));
    else home.write({ ".claude/CLAUDE.md": "My own words.\n" });
    // The install comes after the agent's settings, which share files with it.
    const installing: Agent = {
      ...agent,
      configure: (_home, url) => agent.configure(settings, url),
      async trustHooks(_folder, launch) {
        await project.ok(...ADD_PERSONAL, "--tool", ...FIVE_TOOLS);
        await agent.trustHooks?.(project, { ...launch, env: { ...launch.env, HOME: settings.root } });
      },
    };
    const script = [{ call, namespace, args: {} }];
    const { prompt, results, body } = await runAgent(installing, project, script, { args, trustsHooks: true });
    const heard = `${prompt}\n${JSON.stringify(body.tools)}`;

    expect.soft(times(prompt, "I like short answers.")).toBe(1);
    expect.soft(times(heard, agent === codex ? "pdf/SKILL.md" : "Works on pdf.")).toBe(1);
    expect.soft(results[0]).toContain("Buy milk.");
    // Codex does not list its subagents in the prompt.
    expect.soft(heard.includes("Finds weak spots.")).toBe(agent !== codex);
    // Only Claude Code follows an import from the home folder.
    expect.soft(times(prompt, "Be plain with me.")).toBe(agent === claude ? 1 : 0);
    expect.soft(times(prompt, "My own words.")).toBe(where === "usual" && [claude, opencode].includes(agent) ? 1 : 0);
    expect.soft(project.has("started") ? project.read("started") : "").toBe(agent === opencode ? "" : "started\n");
    expect((await project.json("status", "-g")).exit).toBe(0);
  });
});
