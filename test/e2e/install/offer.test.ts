import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { type Files, sandbox } from "../../support/sandbox.js";
import { converse, hasScript } from "../../support/terminal.js";

const skill = (name: string, description = `Works with ${name}`) =>
  `---\nname: ${name}\ndescription: ${description}\n---\n\n${"Follow these steps with care.\n".repeat(20)}`;
const SERVER = JSON.stringify({ mcpServers: { tracker: { command: "npx", args: ["tracker-server"] } } });
const NAMES = "ant bee cat dog eel fox gnu hen ibis jay kiwi lynx".split(" ");

/** `acme/elsewhere` does not exist, so a command that fetched it would fail. */
function marketplace(names: readonly string[]): Files {
  const plugins = [
    ...names.map((name) => ({ name, source: `./plugins/${name}`, description: `All about the ${name}` })),
    { name: "far", source: { source: "github", repo: "acme/elsewhere" }, description: "Lives elsewhere" },
  ];
  return {
    ".claude-plugin/marketplace.json": JSON.stringify({ name: "kit", plugins }),
    ...Object.fromEntries(names.map((name) => [`plugins/${name}/skills/${name}/SKILL.md`, skill(name)])),
  };
}

function offering(files: Files) {
  const world = sandbox();
  world.github("acme/kit", files);
  return { world, project: world.repo("project") };
}

describe("add --list", () => {
  test("shows items, costs, commands and plugins outside a project, and writes nothing", async () => {
    const { world } = offering({ ...marketplace(["ant", "bee"]), "plugins/bee/.mcp.json": SERVER });
    const folder = world.sub("nowhere");
    const { exit, items, plugins } = await folder.json("add", "acme/kit", "--list");
    expect(exit).toBe(0);
    expect(items).toMatchObject([
      { kind: "skill", name: "ant", description: "Works with ant", plugins: ["ant"], runs: [] },
      { kind: "skill", name: "bee" },
      { kind: "mcp", name: "tracker", runs: [expect.stringContaining("npx tracker-server")] },
    ]);
    expect(items[0].tokens.always).toBeGreaterThan(2);
    expect(items[0].tokens.onUse).toBeGreaterThan(items[0].tokens.always * 10);
    expect(plugins).toMatchObject([
      { name: "ant", items: ["skill:ant"] },
      { name: "bee", items: ["skill:bee", "mcp:tracker"] },
      { name: "far", url: "acme/elsewhere", items: [] },
    ]);
    const narrowed = await folder.json("add", "acme/kit", "--list", "--only", "plugin:bee", "!mcp");
    expect(narrowed).toMatchObject({ items: [{ name: "bee" }], plugins: [{ name: "bee" }] });
    const mistyped = await folder.json("add", "acme/kit", "--list", "--skill", "amt");
    expect(mistyped).toMatchObject({ exit: 2, error: { hint: expect.stringContaining("skill:ant") } });
    expect(folder.state()).toEqual({});
  });

  test("lists a faulty item with its fault, and prints a source's escape sequences as text", async () => {
    const { project } = offering({
      "skills/good/SKILL.md": skill("good", '"Clears \\e[2J the\\nscreen"'),
      "skills/open/SKILL.md": "---\nname: open\n",
      "mcp.json": "{ not json",
    });
    const { stdout } = await project.ok("add", "acme/kit", "--list");
    expect(stdout).toContain("Clears \\u001b[2J the screen");
    expect(stdout).toMatch(/skill:open .*\n {2}cannot be installed: kit:skills\/open\/SKILL.md:1: /);
    expect(stdout).toMatch(/cannot be installed: kit:mcp.json/);
  });

  test("shows the folders and items of a tag", async () => {
    const { project } = offering({
      "contexts.yml": [
        "mappings:\n  .: { context_source: root.md }\n  src: { context_source: src.md }",
        "tags:\n  review:\n    skills: [skills/ant]\n",
      ].join("\n"),
      "root.md": "Be kind to every reader.\n",
      "src.md": "Test first.\n",
      "skills/ant/SKILL.md": skill("ant"),
    });
    expect(await project.json("add", "acme/kit", "--list")).toMatchObject({
      source: { tags: ["review"] },
      instructions: [
        { folder: ".", files: ["root.md"], tokens: { onUse: 0 } },
        { folder: "src", tokens: { always: 0 } },
      ],
      items: [],
    });
    expect((await project.json("add", "acme/kit", "--list", "--tag", "review")).items).toMatchObject([{ name: "ant" }]);
    expect((await project.json("add", "acme/kit", "--list", "--tag", "nope")).error.code).toBe("unknown-tag");
  });

  test("obeys the project's policy", async () => {
    const { project } = offering(marketplace(["ant"]));
    project.write({ "contexts.yml": "policy:\n  allowed_sources: [other/*]\n" });
    expect((await project.json("add", "acme/kit", "--list")).error.code).toBe("policy");
  });
});

describe.runIf(hasScript)("in a terminal", () => {
  test("a large marketplace offers its plugins before any other repo is fetched", async () => {
    const { project } = offering(marketplace(NAMES));
    const { code, screen } = await converse(project, "add acme/kit", { "plugin:far": "kiwi", "1 match": "\t\r" });
    expect(screen).toContain("plugin:ant (1 item)");
    expect(code).toBe(0);
    expect(parse(project.read("contexts.yml")).sources.kit.only).toEqual(["plugin:kiwi"]);
    expect((await project.json("list")).items).toMatchObject([{ name: "kiwi" }]);
  });

  test("many skills are searched by description, `Everything` writes no `only`, and Ctrl-C writes nothing", async () => {
    const skills = NAMES.map((name) => [`skills/${name}/SKILL.md`, skill(name, name === "eel" ? "Swims" : "Walks")]);
    const { world, project } = offering(Object.fromEntries(skills));
    expect((await converse(project, "add acme/kit", { "skill:lynx": "\u0003" })).code).toBe(130);
    expect(project.state()).toEqual({});
    await converse(project, "add acme/kit", { "skill:lynx": "swims", "1 match": "\t\r" });
    expect(parse(project.read("contexts.yml")).sources.kit.only).toEqual(["skill:eel"]);
    const other = world.repo("other");
    await converse(other, "add acme/kit", { "skill:lynx": "\t\r" });
    expect(parse(other.read("contexts.yml")).sources.kit).toEqual({ url: "acme/kit" });
    expect((await other.json("list")).items).toHaveLength(NAMES.length);
  });

  test.each([
    ["add acme/kit", { "Allow `mcp:tracker`?": "y" }, "ok"],
    ["add acme/kit", { "Allow `mcp:tracker`?": "\r" }, "held"],
    ["add acme/kit -y", {}, "held"],
  ])("`%s` with the answers %j leaves a server %s", async (command, answers, state) => {
    const { project } = offering({ "mcp.json": SERVER, "skills/ant/SKILL.md": skill("ant") });
    const { code, screen } = await converse(project, command, answers);
    expect(code).toBe(0);
    expect(screen).toContain("npx tracker-server");
    expect((await project.json("status")).items).toContainEqual(expect.objectContaining({ name: "tracker", state }));
    expect(project.has(".mcp.json")).toBe(state === "ok");
  });
});
