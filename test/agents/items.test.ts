import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { Folder } from "../support/sandbox.js";
import { prepareAgent, runAgent } from "./agent.js";
import { claude } from "./claude.js";
import { codex } from "./codex.js";
import { copilot } from "./copilot.js";
import { gemini } from "./gemini.js";
import { opencode } from "./opencode.js";
import { installPlugin, LOG } from "./plugin.js";

const ALL = ["claude", "codex", "gemini", "cursor", "copilot", "opencode"];
const TOKEN = 'a "b" $(c)';
const TASK = { description: "Look", prompt: "Look around." };

/** How each tool is driven, and what we claim of it. */
const TOOLS = [
  {
    agent: claude,
    args: ["--allowedTools", "Bash", "mcp__tracker"],
    shell: (command) => ({ call: "Bash", args: { command } }),
    read: (file_path) => ({ call: "Read", args: { file_path } }),
    whoami: { call: "mcp__tracker__whoami", args: {} },
    delegate: (name) => ({ call: "Agent", args: { ...TASK, subagent_type: name, run_in_background: false } }),
    readerTools: ["Grep", "Read"],
    command: ["/triage 42", "Triage ticket 42 now."],
  },
  {
    agent: codex,
    args: ["-c", 'mcp_servers.tracker.default_tools_approval_mode="approve"'],
    shell: (cmd) => ({ call: "exec_command", args: { cmd } }),
    whoami: { call: "whoami", namespace: "mcp__tracker", args: {} },
    delegate: (agent_type) => ({
      call: "spawn_agent",
      namespace: "multi_agent_v1",
      args: { agent_type, message: TASK.prompt },
    }),
    listing: "greet/SKILL.md",
    command: ["$triage 42", "Triage ticket <arguments> now."],
  },
  {
    agent: gemini,
    args: ["--allowed-tools", "run_shell_command", "--allowed-mcp-server-names", "tracker"],
    shell: (command) => ({ call: "run_shell_command", args: { command } }),
    whoami: { call: "mcp_tracker_whoami", args: {} },
    delegate: (agent_name) => ({ call: "invoke_agent", args: { agent_name, prompt: TASK.prompt } }),
    readerTools: ["complete_task", "grep_search", "read_file"],
    command: ["/triage 42", "Triage ticket 42 now."],
  },
  {
    agent: copilot,
    // It reads a project's hooks and servers only in a folder that it trusts.
    env: { COPILOT_ALLOW_ALL: "true" },
    shell: (command) => ({ call: "bash", args: { command, description: "Run" } }),
    whoami: { call: "tracker-whoami", args: {} },
    delegate: (agent_type) => ({ call: "task", args: { ...TASK, name: "helper", agent_type, mode: "sync" } }),
    readerTools: ["grep", "view"],
    command: ["/triage 42", "Triage ticket $ARGUMENTS now."],
  },
  {
    agent: opencode,
    shell: (command) => ({ call: "bash", args: { command } }),
    whoami: { call: "tracker_whoami", args: {} },
    delegate: (subagent_type) => ({ call: "task", args: { ...TASK, subagent_type } }),
    readerTools: ["grep", "read"],
    command: [["--command", "triage", "42"], "Triage ticket 42 now."],
  },
].map((tool) => ({ ...tool, name: tool.agent.name }));

const timesIn = (text, part) => text.split(part).length - 1;
const logOf = (project) => (project.has(LOG) ? project.read(LOG).trim().split("\n") : []);

function run({ agent, args, env }, folder, script) {
  return runAgent(agent, folder, script, { args, env: { ...env, TRACKER_TOKEN: TOKEN }, trustsHooks: true });
}

/** Gemini loads a project's subagent only once the user has accepted that very file. */
function acceptSubagents(project) {
  const hashOf = (name) =>
    createHash("sha256")
      .update(project.read(`.gemini/agents/${name}.md`))
      .digest("hex");
  const accepted = { [project.root]: { scout: hashOf("scout"), reader: hashOf("reader") } };
  new Folder(project.env.HOME, {}).write({ ".gemini/acknowledgments/agents.json": JSON.stringify(accepted) });
}

describe.each(TOOLS)("$name", (tool) => {
  const { agent, name, shell, whoami, delegate, readerTools, listing = "Greets in Latin" } = tool;
  const hasHooks = name !== "opencode";

  describe.each([
    { selected: "alone", tools: [name] },
    { selected: "beside all others", tools: ALL },
  ])("$selected", ({ tools }) => {
    const isManualSkill = name === "copilot" && !tools.includes("claude");

    test("has the skill, the rule, the server and the hook, each once", async () => {
      const project = await installPlugin(tools);
      const script = [
        shell(".agents/skills/greet/scripts/greet.sh"),
        whoami,
        shell("touch denied"),
        shell("touch blocked"),
      ];
      const { results, body } = await run(tool, project, [
        ...script,
        ...(tool.read ? [tool.read(project.path("src/pay.ts"))] : []),
      ]);
      const heard = JSON.stringify(body);
      expect.soft(timesIn(heard, listing)).toBe(1);
      expect.soft(results[0]).toContain("Salve");
      expect.soft(results[1]).toContain(`Tracker ${TOKEN} it's`);

      // Claude Code loads the rule when it reads a file that matches. The others are told of one file to open.
      const ruleFiles = [...new Set(heard.match(/\.[\w./-]+\/money\.[\w.]*md/g))];
      expect.soft(ruleFiles.map((file) => project.read(file))).toEqual([expect.stringContaining("Count in cents.")]);
      expect.soft(timesIn(heard, "Count in cents.")).toBe(tool.read ? 1 : 0);

      expect.soft(project.has("denied")).toBe(!hasHooks);
      expect.soft(project.has("blocked")).toBe(!hasHooks);
      expect.soft(timesIn(heard, "Festina lente")).toBe(hasHooks ? 1 : 0);
      const events = [
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PreToolUse",
        "PreToolUse",
        "Stop",
      ];
      expect
        .soft(
          logOf(project)
            .filter((line) => line !== "server")
            .sort(),
        )
        .toEqual(hasHooks ? events.sort() : []);
    });

    // Headless Copilot leaves a typed command to the model, which may not start a skill of this kind.
    test.runIf(isManualSkill)("offers the command to the user, and not to the model", async () => {
      const project = await installPlugin(tools);
      const { binary, env } = await prepareAgent(agent, project);
      const { stdout } = await promisify(execFile)(binary, ["skill", "list"], { cwd: project.root, env });
      expect(timesIn(stdout, "Sorts a ticket")).toBe(1);
      expect((await run(tool, project)).prompt).not.toContain("Sorts a ticket");
    });

    test.skipIf(isManualSkill)("runs the command", async () => {
      const [typed, expected] = tool.command;
      const headless = () =>
        Array.isArray(typed) ? [...agent.headless(typed.at(-1)), ...typed.slice(0, -1)] : agent.headless(typed);
      // Headless Gemini no longer sees a command once a hook has put text before it.
      const project = await installPlugin(tools, { allowRun: name !== "gemini" });
      const script = name === "copilot" ? [{ call: "skill", args: { skill: "triage" } }] : [];
      const { prompt } = await run({ ...tool, agent: { ...agent, headless } }, project, script);
      expect(timesIn(prompt, expected)).toBe(1);
    });

    test("delegates to the subagents, and holds one to its tools", async () => {
      const project = await installPlugin(tools);
      if (name === "gemini") acceptSubagents(project);
      const steps = [delegate("scout"), delegate("reader"), ...(name === "codex" ? [shell("sleep 2")] : [])];
      const helpers = {};
      const { results } = await run(tool, project, (heard) => {
        const [, helper] = /You are the (scout|reader)/.exec(heard.prompt) ?? [];
        if (!helper) return steps[heard.results.length] ?? { say: "Done." };
        helpers[helper] = heard.tools.toSorted();
        return name === "gemini" ? { call: "complete_task", args: { result: "Done." } } : { say: "Done." };
      });
      expect(helpers, results.join("\n")).toEqual({
        scout: expect.arrayContaining([shell("").call]),
        reader: readerTools,
      });
    });
  });

  test.skipIf(name === "gemini")("finds the server's and the hook's files when it starts below the root", async () => {
    const project = await installPlugin(ALL);
    const { results } = await run(tool, project.sub("src"), [shell("touch denied"), whoami]);
    expect(results[1]).toContain("Tracker a");
    // Claude Code reads its settings only in the folder where it starts.
    expect(project.has("src/denied")).toBe(!hasHooks || name === "claude");
  });

  test("runs nothing that is held", async () => {
    const project = await installPlugin(ALL, { allowRun: false });
    const { body } = await run({ ...tool, args: name === "codex" ? [] : tool.args }, project, [shell("touch denied")]);
    expect(JSON.stringify(body)).toContain(listing);
    expect(project.has("denied")).toBe(true);
    expect(logOf(project)).toEqual([]);
  });
});
