import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";

const SHARED = "Shared rule.\n";

/** A project whose root is the one target. */
async function withFiles(files, ...flags) {
  const box = sandbox();
  const source = box.github("acme/team", {
    "contexts.yml":
      'version: "1"\nmappings:\n  ".": { context_source: ./root.md }\ntags:\n  wide:\n    mappings:\n      ".": { context_source: ./root.md }\n      lib: { context_source: ./root.md }\n',
    "root.md": SHARED,
  });
  const project = box.repo("project", { "lib/a.js": "", "src/a.js": "" });
  await project.ok("add", "acme/team", ...flags);
  return { box, source, project: project.write(files) };
}

const HAND_WRITTEN = {
  "src/AGENTS.md": "Read [the notes](./notes.md).\n",
  "src/CLAUDE.md": "@AGENTS.md\n",
  "src/GEMINI.md": { link: "AGENTS.md" },
  "src/api/.claude/CLAUDE.md": "Api rule.\r\n",
  "src/api/GEMINI.md": "Api rule.\n",
  "src/api/AGENTS.md": { link: "../AGENTS.md" },
  "lib/AGENTS.md": "Elsewhere.\n",
};

test.each([[[]], [["--copy"]]])("`why` and `context` give each hand-written text once %s", async (flags) => {
  const { project } = await withFiles(HAND_WRITTEN, ...flags);
  expect((await project.json("why", "src/api/new.js")).ownTexts).toEqual([
    { folder: "src", path: "src/AGENTS.md", names: ["AGENTS.md", "GEMINI.md"], bytes: 30 },
    { folder: "src/api", path: "src/api/GEMINI.md", names: ["GEMINI.md", ".claude/CLAUDE.md"], bytes: 10 },
  ]);
  expect((await project.ok("why", "src/a.js")).stdout).toContain(
    "src (AGENTS.md, GEMINI.md)\n  src/AGENTS.md  hand-written\n",
  );
  const { nodes } = await project.json("context", "src/api/new.js", "src/a.js");
  expect(nodes.map(({ reason, text }) => [reason, text.split("\n")[1]])).toEqual([
    ["mapped", "Shared rule."],
    ["hand-written", "Read [the notes](src/notes.md)."],
    ["hand-written", "Api rule."],
  ]);
});

test("a block is not own text, a damaged one stops nothing, and a link out of the project is not read", async () => {
  const block = "<!-- contexts:begin -->\nTheirs.\n<!-- contexts:end -->\n";
  const { box, project } = await withFiles({
    "src/AGENTS.md": `${block}\nMine.\n`,
    "src/CLAUDE.md": { link: "../../secret.md" },
    "lib/agents.md": "<!-- contexts:begin -->\n",
  });
  box.write({ "secret.md": "Secret.\n" });
  expect(project.read("src/CLAUDE.md")).toBe("Secret.\n");
  const { nodes } = await project.json("context", "src", "lib");
  expect(nodes.slice(1).map(({ text }) => text)).toEqual([
    "<!-- file:src/AGENTS.md -->\nMine.",
    "<!-- file:lib/agents.md -->\n<!-- contexts:begin -->",
  ]);
});

test.each(["in git", "outside of git"])("the budget finds a hand-written folder below a target, %s", async (where) => {
  const { project } = await withFiles({ ...HAND_WRITTEN, ...(where === "in git" ? {} : { ".git": null }) });
  const manifest = project.read("contexts.yml");
  const overAt = async (budget, command) =>
    (await project.write({ "contexts.yml": `${manifest}budget: ${budget}\n` }).json(command)).findings
      .filter(({ code }) => code === "over-budget")
      .map(({ severity, path }) => `${severity} ${path}`);
  const chain = SHARED.length + 30 + 10;
  expect(await overAt(chain, "status")).toEqual([]);
  expect(await overAt(chain, "sync")).toEqual([]);
  expect(await overAt(chain - 1, "status")).toEqual(["error src/api"]);
  expect(await overAt(chain - 1, "sync")).toEqual(["warning src/api"]);
});

test.each([[[]], [["--copy"]]])("a target's own text counts once, beside the text of its block %s", async (flags) => {
  const { project } = await withFiles({ "lib/AGENTS.md": "Lib rule.\n" }, ...flags);
  const chain = 2 * SHARED.length + 10;
  project.append("contexts.yml", `budget: ${chain - 1}\n`);
  const over = [{ code: "over-budget", path: "lib", message: expect.stringContaining(` ${chain} bytes`) }];
  expect((await project.json("update", "--tag", "wide")).findings).toMatchObject(over);
  expect(project.read("lib/AGENTS.md")).toContain(SHARED);
  expect((await project.json("status")).findings).toMatchObject(over);
  expect((await project.json("why", "lib")).ownTexts).toMatchObject([{ path: "lib/AGENTS.md", bytes: 10 }]);
  for (const vendor of ["claude", "codex", "gemini"]) {
    const { stdout } = await project.sub("lib").runWith({ input: "" }, "hook", "session-start", "--vendor", vendor);
    expect(stdout.includes("contexts context <path>")).toBe(true);
    expect(stdout.includes(" rule.")).toBe(false);
  }
});

test("copies that a switch of tag removes are not taken for own text", async () => {
  const { project } = await withFiles({}, "--copy");
  await project.ok("update", "--tag", "wide");
  project.append("contexts.yml", `budget: ${SHARED.length}\n`);
  expect((await project.json("context", "lib", "--tag", "default")).nodes).toHaveLength(1);
  expect((await project.json("update", "--tag", "default")).findings).toEqual([]);
});

test("a session starts with the own text that its tool does not load, as it reads now", async () => {
  const { project } = await withFiles({ "src/AGENTS.md": "First rule.\n", "src/CLAUDE.local.md": "Personal rule.\n" });
  const rulesFor = async (vendor) => {
    const input = JSON.stringify({ cwd: project.path("src") });
    const { stdout } = await project.runWith({ input }, "hook", "session-start", "--vendor", vendor);
    expect(stdout).toContain("contexts context <path>");
    return stdout.match(/[A-Z]\w+(?= rule)/g) ?? [];
  };
  expect(await rulesFor("claude")).toEqual(["First"]);
  expect(await rulesFor("codex")).toEqual([]);
  project.write({ "src/AGENTS.md": "Second rule.\n" });
  expect(await rulesFor("claude")).toEqual(["Second"]);
  project.write({ "src/CLAUDE.md": "See @AGENTS.md for more.\n" });
  expect(await rulesFor("claude")).toEqual([]);
  expect(await rulesFor("gemini")).toEqual(["Second"]);
});
