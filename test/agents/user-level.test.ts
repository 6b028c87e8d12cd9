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

describe.each([claude, codex, gemini, copilot, opencode])("$name", (agent) => {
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
        if (where === "usual") await agent.trustHooks?.(project, launch);
      },
    };
    const { prompt, tools, body } = await runAgent(installing, project, undefined, { trustsHooks: true });
    const heard = `${prompt}\n${JSON.stringify(body?.tools)}`;

    expect.soft(times(prompt, "I like short answers.")).toBe(1);
    expect.soft(times(heard, "Works on pdf.")).toBe(1);
    expect.soft(`${tools.join()} ${heard}`.match(/find_note/)?.[0]).toBe("find_note");
    expect.soft(heard.includes("Finds weak spots.")).toBe(true);
    if (agent === claude) expect.soft(times(prompt, "Be plain with me.")).toBe(1);
    if (where === "usual" && (agent === claude || agent === opencode)) expect(times(prompt, "My own words.")).toBe(1);
    if (where === "usual" && agent !== opencode) expect.soft(project.read("started")).toBe("started\n");
    expect((await project.json("status", "-g")).exit).toBe(0);
  });
});
