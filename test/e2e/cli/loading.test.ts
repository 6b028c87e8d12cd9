import { describe, expect, test } from "vitest";
import { loadedText } from "../../support/loaded-text.js";
import { sandbox } from "../../support/sandbox.js";
import { installed, offering, team } from "../../support/team-project.js";
import { installShop } from "../../support/trees.js";

const PARAGRAPH = "Run the whole test suite before each commit, and never push while it fails.";
const OTHER = "Amounts are whole cents, and a refund reverses exactly one earlier charge of the customer.";

/** For each tool that is not `ok`, its findings as `code path`. */
async function faultsIn(folder) {
  const { checks, agents } = await folder.json("doctor", "--offline");
  const faulty = checks.filter(({ name, state }) => state !== "ok" && agents.some((agent) => agent.name === name));
  return Object.fromEntries(
    faulty.map(({ name, findings }) => [name, findings.map(({ code, path }) => `${code} ${path}`)]),
  );
}

const linked = (folder, text) => ({
  [`${folder}AGENTS.md`]: text,
  [`${folder}CLAUDE.md`]: { link: "AGENTS.md" },
  [`${folder}GEMINI.md`]: { link: "AGENTS.md" },
});

test("`why` counts the parts that `loadedText` lists, each with its source and scope", async () => {
  const { box, project } = await installed({
    "AGENTS.md": "Ours.\n\n@docs/style.md\n",
    "docs/style.md": "\ufeffWrap at eighty.\r\n<!-- A note for people. -->\r\n",
    ".claude/rules/always.md": "---\ndescription: Short\n---\nBe brief.\n",
    ".claude/rules/some.md": "---\npaths: [web/**]\n---\nRender on the server.\n",
  });
  box.github("kim/dotfiles", { "contexts.yml": offering({ ".": "me.md" }), "me.md": "Call me Kim.\n" });
  box.github("acme/skills", { "skills/greet/SKILL.md": "---\nname: greet\ndescription: Greets\n---\nSay hello.\n" });
  await project.ok("add", "acme/skills");
  await project.ok("add", "kim/dotfiles", "--private");

  const { parts, tokens } = await loadedText(project, "claude");
  expect(parts).toMatchObject([
    { kind: "instructions", file: "CLAUDE.md", source: "team", path: "root.md", target: "." },
    { kind: "instructions", file: "CLAUDE.md", path: "AGENTS.md", text: expect.stringContaining("Ours.") },
    { file: "docs/style.md", importedBy: "CLAUDE.md", text: "Wrap at eighty.\n" },
    { kind: "rule", file: ".claude/rules/always.md", line: 4, text: "Be brief.\n" },
    { kind: "rule", source: "dotfiles", path: "me.md", scope: "private" },
    { kind: "skill", source: "acme", path: "skills/greet/SKILL.md", text: "greet: Greets" },
  ]);
  expect(parts[1].source).toBeUndefined();
  const { tools } = await project.json("why");
  expect(tools[0]).toMatchObject({ name: "claude", tokens, skills: parts[5].tokens });
  expect((await project.ok("why")).stdout).toMatch(
    new RegExp(`^ +claude +${tokens} +\\d+ in rules, \\d+ in skills$`, "m"),
  );

  const inApi = await loadedText(project, "codex", "api/main.c");
  expect(inApi.parts.map(({ path }) => path)).toEqual([
    "me.md",
    "root.md",
    "AGENTS.md",
    "api.md",
    "skills/greet/SKILL.md",
  ]);
  await expect(loadedText(project, "clod")).rejects.toThrow("there is no tool `clod`");
});

test("an import that leaves the repo is not read, and a loop or a broken file stops nothing", async () => {
  const box = sandbox().write({ "secret.md": "Secret.\n" });
  const project = box.repo("project", {
    "GEMINI.md": "@../secret.md\n\n@out.md\n\n@loop.md\n",
    "out.md": { link: "../secret.md" },
    "loop.md": "@GEMINI.md\n",
    ".gemini/settings.json": "{",
    ".agents/skills/bad/SKILL.md": "---\nname: [\n---\n",
  });
  expect((await loadedText(project, "gemini")).parts.map(({ file }) => file)).toEqual(["GEMINI.md", "loop.md"]);
});

describe("`doctor`", () => {
  test.each([
    ["linked names", { ...linked("", "Root.\n"), ...linked("api/", "Api.\n") }, {}],
    ["only `AGENTS.md`", { "AGENTS.md": "Root.\n" }, { gemini: ["not-loaded AGENTS.md"] }],
    [
      "a nested `AGENTS.md` under a `CLAUDE.md`",
      { ...linked("", "Root.\n"), "api/AGENTS.md": "Api.\n", "api/GEMINI.md": "# Gemini\r\n\r\nApi.\r\n" },
      { claude: ["not-loaded api/AGENTS.md", "not-loaded api/GEMINI.md"] },
    ],
    [
      "personal files",
      { ...linked("", "Root.\n"), "CLAUDE.md": null, "CLAUDE.local.md": "Mine.\n", "AGENTS.override.md": "" },
      { claude: ["not-loaded AGENTS.md"], codex: ["not-loaded AGENTS.md"] },
    ],
    [
      "a chain over 32 KiB",
      { ...linked("", "Root.\n".repeat(3000)), ...linked("api/", "Api.\n".repeat(3000)) },
      { codex: ["cut api/AGENTS.md"] },
    ],
    [
      "an import",
      { ...linked("", "@style.md\n"), "style.md": "Wrap.\n" },
      Object.fromEntries(["codex", "cursor", "opencode"].map((name) => [name, ["import-not-followed style.md"]])),
    ],
    ["a stub", { ...linked("", "Root.\n"), "CLAUDE.md": "@AGENTS.md\n" }, { copilot: ["doubled AGENTS.md"] }],
    [
      "two copies that differ",
      { ...linked("", `# Agents\n\n${PARAGRAPH}\n`), "GEMINI.md": `# Gemini\n\n${PARAGRAPH}\n` },
      { copilot: ["doubled GEMINI.md"] },
    ],
  ])("without a lock, with %s", async (_, files, faults) => {
    expect(await faultsIn(sandbox().repo("project", files))).toEqual(faults);
  });

  test("names a link that git has checked out as a file", async () => {
    const box = sandbox();
    const clone = box.clone(box.repo("project", linked("", "Root.\n")), "clone", "-c", "core.symlinks=false");
    const faults = await faultsIn(clone);
    expect(faults.claude).toEqual(["link-as-text CLAUDE.md"]);
    expect(faults.codex).toBeUndefined();
  });

  test("names a closed private route, and a start that misses the private text", async () => {
    const { box, project } = await installed({ ".codex/config.toml": 'model = "o"\n' });
    box.github("kim/dotfiles", { "contexts.yml": offering({ ".": "me.md" }), "me.md": "Call me Kim.\n" });
    await project.ok("add", "kim/dotfiles", "--private");
    expect(await faultsIn(project)).toEqual({ codex: ["not-loaded ."] });
    expect((await faultsIn(project.sub("api"))).gemini).toEqual(["not-loaded ."]);
  });

  test("finds nothing in an installed tree that is set up", async () => {
    const { project } = await installShop();
    await project.ok("setup", "claude", "codex");
    expect(await faultsIn(project)).toEqual({});
  });

  test("a tool that `link_as` leaves out is skipped", async () => {
    const { project } = await installed({ "contexts.yml": 'version: "1"\nlink_as: [AGENTS.md]\n' });
    expect((await project.ok("doctor", "--offline")).stdout).toMatch(/^skipped +gemini/m);
  });
});

describe("`verify`", () => {
  const repeatsIn = async (folder) =>
    (await folder.json("verify")).findings.filter(({ code }) => code === "repeated-paragraph");

  test("names both places of a repeated paragraph, and passes over what only looks like one", async () => {
    const same = `## A heading that has more than ten words in it, as some of them do\n\nRun make.\n\nThis file provides guidance to coding agents when they work with the code in this repository.\n`;
    const project = sandbox().repo("project", {
      "AGENTS.md": `${PARAGRAPH}\n\n${same}`,
      "CLAUDE.md": `${PARAGRAPH}\n\n${same}`,
      "api/AGENTS.md": `\ufeff# API\r\n\r\n- ${PARAGRAPH.replace(", ", ",\r\n  ")}\r\n\r\n${same}`,
      "web/AGENTS.md": `${OTHER}\n`,
      "cli/AGENTS.md": `${OTHER}\n`,
      "cli/CLAUDE.md": "@AGENTS.md\n",
    });
    expect(await repeatsIn(project)).toMatchObject([
      { severity: "warning", path: "api/AGENTS.md", line: 3, message: expect.stringContaining("`AGENTS.md:1`") },
    ]);
  });

  test("names the source's file for installed text, and prefers the copy that the project can edit", async () => {
    const { source, project } = team({ "AGENTS.md": `${OTHER}\n` });
    source.commit({ "root.md": `${PARAGRAPH}\n`, "api.md": `${PARAGRAPH}\n\n${OTHER}\n` });
    await project.ok("add", "acme/team");
    expect(await repeatsIn(project)).toMatchObject([
      { path: "AGENTS.md", message: expect.stringContaining("`team:api.md`"), hint: "delete it from `AGENTS.md`" },
      { origin: { source: "team", path: "api.md" }, message: expect.stringContaining("`team:root.md`") },
    ]);
  });
});
