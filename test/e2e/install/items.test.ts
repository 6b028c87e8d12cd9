import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";

const skill = (name, body = "Do it.") => `---\nname: ${name}\ndescription: About ${name}\n---\n\n${body}\n`;
const LOGO = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x00, 0xff]);
const SKILLS = {
  "README.md": "Skills.\n",
  "AGENTS.md": "How to work on this repo.\n",
  "template/SKILL.md": skill("template"),
  "skills/pdf/SKILL.md": skill("pdf"),
  "skills/pdf/logo.png": LOGO,
  "skills/pdf/windows.txt": "a\r\nb\r\n",
  "skills/pdf/scripts/fill.sh": "#!/bin/sh\necho filled\n",
  "skills/docx/SKILL.md": skill("docx"),
};
const server = (argument) => JSON.stringify({ mcpServers: { tracker: { command: "npx", args: [argument] } } });
const PLUGIN = {
  ".claude-plugin/plugin.json": '{ "name": "kit" }',
  ".mcp.json": server("tracker@1"),
  "commands/triage.md": "---\ndescription: Sorts a ticket\n---\n\nTriage $ARGUMENTS.\n",
  "agents/scout.md": "---\nname: scout\ndescription: Looks around\n---\n\nYou scout.\n",
  "rules/tone.md": "Be brief.\n",
  "rules/money.md": "---\npaths: [src/**]\n---\n\nCount in cents.\n",
};

function world(files = SKILLS) {
  const box = sandbox();
  const source = box.github("acme/kit", files);
  if (source.has("skills/pdf/scripts/fill.sh")) fs.chmodSync(source.path("skills/pdf/scripts/fill.sh"), 0o755);
  source.commit();
  return { box, source, project: box.repo("shop", { "README.md": "Shop.\n" }) };
}

const statesOf = ({ items }) => Object.fromEntries(items.map(({ kind, name, state }) => [`${kind}:${name}`, state]));
const states = async (project, ...flags) => statesOf(await project.json("status", ...flags));

describe("a repo of skills, as it stands", () => {
  test("gives each skill byte for byte, and nothing of its own set-up", async () => {
    const { project } = world();
    await project.ok("add", "acme/kit");
    expect(fs.readdirSync(project.path(".claude/skills"))).toEqual(["docx", "pdf"]);
    expect(project.linkOf(".claude/skills/pdf")).toBe("../../.agents/skills/pdf");
    expect(fs.readFileSync(project.path(".agents/skills/pdf/logo.png"))).toEqual(LOGO);
    expect(project.read(".agents/skills/pdf/windows.txt")).toBe("a\r\nb\r\n");
    expect(project.has("AGENTS.md")).toBe(false);
    expect(project.read("contexts.yml")).toContain("tools: [claude, codex]");
    expect((await project.json("list")).items[1]).toEqual({
      kind: "skill",
      name: "pdf",
      source: "kit",
      outputs: [".agents/skills/pdf", ".claude/skills/pdf"],
      state: "ok",
      tools: ["claude", "codex"],
    });
  });

  test.skipIf(process.platform === "win32")("keeps the executable bit, and notices its loss", async () => {
    const { project } = world();
    const script = project.path(".agents/skills/pdf/scripts/fill.sh");
    await project.ok("add", "acme/kit");
    fs.chmodSync(script, 0o644);
    expect(await states(project)).toMatchObject({ "skill:pdf": "outdated" });
    await project.ok("install");
    expect(fs.statSync(script).mode & 0o111).toBe(0o111);
  });

  test("is restored at its pin from the manifest and the lock alone", async () => {
    const { box, source, project } = world();
    await project.ok("add", "acme/kit");
    source.commit({ "skills/pdf/SKILL.md": skill("pdf", "Newer.") });
    const bare = box.repo("bare", {
      "contexts.yml": project.read("contexts.yml"),
      "contexts.lock": project.read("contexts.lock"),
    });
    box.write({ store: null });
    expect(await states(bare)).toEqual({ "skill:docx": "missing", "skill:pdf": "missing" });
    await bare.ok("install");
    expect(bare.state(".agents")).toEqual(project.state(".agents"));
    expect(await bare.json("status")).toMatchObject({ exit: 0 });
  });

  test("takes a pasted URL of one skill's folder", async () => {
    const { project } = world();
    await project.ok("add", "https://github.com/acme/kit/tree/main/skills/pdf");
    expect(await states(project)).toEqual({ "skill:pdf": "ok" });
  });

  test("follows upstream on `update`, which `--check` and `--remote` foresee", async () => {
    const { source, project } = world();
    await project.ok("add", "acme/kit");
    source.commit({ "skills/docx": null, "skills/xlsx/SKILL.md": skill("xlsx"), "skills/pdf/logo.png": null });
    expect(await project.json("update", "--check")).toMatchObject({ exit: 5, updatesAvailable: true });
    expect(await states(project, "--remote")).toEqual({ "skill:docx": "stale", "skill:pdf": "stale" });
    const { items } = await project.json("update");
    expect(items.map(({ name, change }) => `${change} ${name}`)).toEqual(["removed docx", "changed pdf", "added xlsx"]);
    expect(fs.readdirSync(project.path(".claude/skills"))).toEqual(["pdf", "xlsx"]);
    expect(project.has(".agents/skills/docx")).toBe(false);
  });

  test("stops at an edit, and `reset` leaves the project as it was", async () => {
    const { source, project } = world();
    const before = project.state();
    await project.ok("add", "acme/kit");
    project.append(".claude/skills/pdf/SKILL.md", "Mine.\n");
    source.commit({ "skills/pdf/SKILL.md": skill("pdf", "Newer.") });
    expect(await states(project)).toMatchObject({ "skill:pdf": "modified" });
    expect(await project.json("update")).toMatchObject({ exit: 5, error: { code: "edited" } });
    project.write({ ".agents/skills/pdf/SKILL.md": skill("pdf") });
    await project.ok("reset", "-y");
    expect(project.state()).toEqual(before);
  });

  test("refuses a symlink that leaves its skill", async () => {
    const { project } = world({ ...SKILLS, "skills/pdf/notes.md": { link: "../../README.md" } });
    const before = project.state();
    const { exit, error } = await project.json("add", "acme/kit");
    expect(exit).toBe(2);
    expect(error.message).toContain("skills/pdf/notes.md");
    expect(project.state()).toEqual(before);
    await project.ok("add", "acme/kit", "--skill", "docx");
  });
});

describe("choosing items", () => {
  test("a second `add` widens the choice, and `remove` narrows it down to nothing", async () => {
    const { project } = world();
    await project.ok("add", "acme/kit", "--skill", "pdf");
    await project.ok("add", "acme/kit", "--only", "skill:docx");
    expect(project.read("contexts.yml")).toContain("only: [skill:pdf, skill:docx]");
    await project.ok("remove", "skill:pdf");
    expect(await states(project)).toEqual({ "skill:docx": "ok" });
    await project.ok("remove", "skill:docx");
    expect((await project.json("list")).sources).toEqual([]);
  });

  test("an item that was removed from a whole source stays out until it is added again", async () => {
    const { project } = world();
    await project.ok("add", "acme/kit");
    await project.ok("remove", "skill:pdf");
    await project.ok("update");
    expect(await states(project)).toEqual({ "skill:docx": "ok" });
    await project.ok("add", "acme/kit", "--skill", "pdf");
    expect(project.read("contexts.yml")).not.toContain("only");
  });

  test.each([
    [["--skill", "pfd"], "offers no `skill:pfd`", "skill:pdf"],
    [["--only", "pdf"], "names no kind of item", "kind:name"],
    [["--as", "skill:pdf=../x"], "does not rename an item", "--as"],
    [["--tool", "claud"], "no tool `claud`", "claude"],
  ])("`add %s` is refused", async (flags, message, hint) => {
    const { exit, error } = await world().project.json("add", "acme/kit", ...flags);
    expect(exit).toBe(2);
    expect(error.message).toContain(message);
    expect(error.hint).toContain(hint);
  });

  test("two sources that offer one name stop with the `--as` to give", async () => {
    const { box, project } = world();
    box.github("other/office", { "skills/pdf/SKILL.md": skill("pdf", "Other.") });
    await project.ok("add", "acme/kit");
    const { error } = await project.json("add", "other/office");
    expect(error.hint).toContain("contexts add other/office --as skill:pdf=office-pdf");
    await project.ok("add", "other/office", "--as", "skill:pdf=office-pdf");
    expect(project.read(".claude/skills/office-pdf/SKILL.md")).toMatch(/name: "?office-pdf"?\n[^]*Other/);
  });

  test("a hand-written skill of the same name is not replaced, even by force", async () => {
    const { project } = world();
    project.commit({ ".claude/skills/pdf/SKILL.md": skill("pdf", "Ours.") });
    const before = project.state();
    expect(await project.json("add", "acme/kit", "--force")).toMatchObject({
      exit: 2,
      error: { code: "source-conflict" },
    });
    expect(project.state()).toEqual(before);
  });
});

describe("a source with a manifest", () => {
  const MAPPED = { ...SKILLS, "root.md": "Root.\n", "contexts.yml": 'mappings:\n  ".": { context_source: root.md }\n' };
  const DECLARED = {
    ...MAPPED,
    "contexts.yml": `${MAPPED["contexts.yml"]}skills: [skills/pdf]\ntags:\n  office:\n    skills: ["skills/d*"]\n`,
  };

  test("offers no item that it does not name", async () => {
    const { project } = world(MAPPED);
    await project.ok("add", "acme/kit");
    expect(await states(project)).toEqual({});
    expect(project.read("contexts.yml")).not.toContain("tools");
  });

  test("switches items with its tags", async () => {
    const { project } = world(DECLARED);
    await project.ok("add", "acme/kit");
    await project.ok("update", "--tag", "office");
    expect(await states(project)).toEqual({ "skill:docx": "ok", "skill:pdf": "ok" });
    await project.ok("update", "--tag", "default");
    expect(await states(project)).toEqual({ "skill:pdf": "ok" });
  });

  test("gives no instructions to someone who asked for one skill", async () => {
    const { project } = world(DECLARED);
    await project.ok("add", "acme/kit", "--skill", "pdf");
    expect(project.has("AGENTS.md")).toBe(false);
    await project.ok("add", "acme/kit", "--only", "instructions");
    expect(project.read("AGENTS.md")).toBe("Root.\n");
  });
});

describe("a plugin", () => {
  test("reaches each tool in its own format, and can be restored", async () => {
    const { project } = world(PLUGIN);
    await project.ok("add", "acme/kit", "--tool", "claude", "codex", "gemini", "--allow-run", "tracker");
    expect(project.read(".gemini/commands/triage.toml")).toContain("Triage {{args}}.");
    expect(project.read(".codex/config.toml")).toContain("[mcp_servers.tracker]");
    expect(JSON.parse(project.read(".mcp.json")).mcpServers.tracker).toMatchObject({ command: "npx" });
    expect(project.read("AGENTS.md")).toContain("Be brief.");
    expect(project.read("AGENTS.md")).not.toContain("Count in cents.");
    const installed = project.state();
    project.git("add", "contexts.yml", "contexts.lock");
    project.git("clean", "-fdxq");
    await project.ok("install");
    expect(project.state()).toEqual(installed);
  });

  test("its server waits for a person, and again when it changes", async () => {
    const { source, project } = world(PLUGIN);
    const { stderr } = await project.ok("add", "acme/kit", "-y");
    expect(stderr).toContain("npx tracker@1");
    expect(project.has(".mcp.json")).toBe(false);
    expect(await project.json("status")).toMatchObject({ exit: 0 });
    expect(await states(project)).toMatchObject({ "mcp:tracker": "held" });

    await project.ok("sync", "--allow-run", "mcp:tracker");
    source.commit({ ".mcp.json": server("tracker@2") });
    const { exit, error } = await project.json("update", "-y");
    expect(exit).toBe(5);
    expect(error.message).toMatch(/-.*tracker@1[^]*\+.*tracker@2/);
    expect(project.read(".mcp.json")).toContain("tracker@1");
  });
});

test("one skill of a repo does not download the others, where the server can filter", async () => {
  const { box, source, project } = world();
  source.git("config", "uploadpack.allowFilter", "true");
  await project.ok("add", "acme/kit", "--skill", "docx");
  const [repository] = fs.readdirSync(box.path("store/git"));
  const entry = box.sub(`store/git/${repository}/${source.git("rev-parse", "HEAD")}`);
  const objects = entry.git("--git-dir=.", "cat-file", "--batch-all-objects", "--batch-check");
  expect(objects.match(/^\w+(?= blob)/gm)).toEqual([source.git("rev-parse", "HEAD:skills/docx/SKILL.md")]);
});

test("a `$1` in a command's code block stays as Claude Code had it, and is no argument elsewhere", async () => {
  const sample = "```sh\nawk '{ print $1 }'\n```\n";
  const { project } = world({ ".claude-plugin/plugin.json": '{ "name": "kit" }', "commands/first.md": sample });
  await project.ok("add", "acme/kit", "--tool", "claude", "gemini");
  expect(project.read(".claude/commands/first.md")).toContain(sample);
  expect(project.read(".gemini/commands/first.toml")).toContain("print $1 }");
});
