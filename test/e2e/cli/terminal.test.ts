import { describe, expect, test } from "vitest";
import { installedShop, lockOf, shop } from "../../support/shop-project.js";
import { converse, hasScript } from "../../support/terminal.js";

describe.runIf(hasScript)("in a terminal", () => {
  test("`add` installs what was picked", async () => {
    const { project } = shop();
    const result = await converse(project, "add acme/platform", { "Which folders": " \r", "which names": " \r" });
    expect(result).toMatchObject({ code: 0, showsCursor: true });
    expect(lockOf(project)).toMatchObject({
      settings: { linkAs: ["CLAUDE.md", "GEMINI.md"] },
      sources: { platform: { request: { targets: ["src/api", "src/web"] } } },
    });
  });

  test.each([
    [{}, true],
    [{ NO_COLOR: "1" }, false],
    [{ NO_COLOR: "1", FORCE_COLOR: "1" }, false],
  ])("with %j, colour in prompts, spinners and results is %s", async (variables, isColoured) => {
    const { project } = shop();
    Object.assign(project.env, variables);
    const { code, screen } = await converse(project, "add acme/platform", {
      "Which folders": "\r",
      "which names": "\r",
    });
    expect(code).toBe(0);
    expect(/\[[\d;]+m/.test(screen)).toEqual(isColoured);
    expect(screen.includes("Warning")).toBe(false);
  });

  test("a no and Ctrl-C change nothing, and a yes applies what was shown", async () => {
    const { project, platform } = await installedShop();
    platform.commit({ "api.md": "newer\n" });
    const before = project.state();
    expect(await converse(project, "update", { "Apply this": "n" })).toMatchObject({
      code: 0,
      showsCursor: true,
      screen: expect.stringMatching(/changed +src\/api[^]*Nothing was changed/),
    });
    expect(await converse(project, "update", { "Apply this": "\u0003" })).toMatchObject({
      code: 130,
      showsCursor: true,
    });
    expect((await converse(project, "reset", { "Uninstall everything": "\r" })).code).toBe(0);
    expect(project.state()).toEqual(before);
    await converse(project, "update", { "Apply this": "y" });
    expect(project.read("src/api/AGENTS.md")).toBe("newer\n");
  });
});
