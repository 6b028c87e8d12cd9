import { describe, expect, test } from "vitest";
import { branchesOf, edit, linklessClone, proposed, RULE_FILES, RULES, withSource } from "../../support/proposals.js";
import { releasedProject } from "../../support/released-projects.js";
import { changesNothing, MINE } from "../../support/team-project.js";

const KEYS = { "rules.md": RULES.replace("secrets", "keys") };
const withOwn = (own = { "AGENTS.md": MINE }, flags = []) => withSource(RULE_FILES, { own, flags });
const replaceLink = (project, file, text) => project.write({ [file]: null }).write({ [file]: text });

describe("an edit inside a block", () => {
  test.each([
    ["LF", MINE],
    ["CRLF, a BOM and frontmatter", `\ufeff---\na: b\n---\n${MINE}`.replaceAll("\n", "\r\n")],
  ])("is proposed, and own text is neither sent nor touched (%s)", async (_, mine) => {
    const { source, project } = await withOwn({ "AGENTS.md": mine });
    edit(project, "AGENTS.md", "make first", "make last");
    expect((await changesNothing(project, 0, "propose")).stdout).toBe("Nothing to propose\n");
    const before = project.state();
    edit(project, "CLAUDE.md", "secrets", "keys");
    const { proposals, restored } = await project.json("propose");
    expect(proposed(source)).toEqual(KEYS);
    expect(restored).toEqual(["AGENTS.md"]);
    expect(JSON.stringify(proposals) + source.git("show", branchesOf(source)[0])).not.toMatch(/Ours|make|contexts:/);
    expect(project.state()).toEqual(before);
  });

  test("is merged with one in a second own file, and --local keeps each addition in its file", async () => {
    const { source, project } = await withOwn({ "AGENTS.md": MINE, "CLAUDE.md": "Be brief.\r\n" });
    const before = project.state();
    edit(project, "AGENTS.md", "secrets", "keys");
    edit(project, "CLAUDE.md", "Review all", "Review most");
    await project.ok("propose");
    expect(proposed(source)).toEqual({ "rules.md": KEYS["rules.md"].replace("all", "most") });
    expect(project.state()).toEqual(before);
    edit(project, "CLAUDE.md", "Review all.", "Review all.\r\nTwice.");
    await project.ok("propose", "--local");
    expect(project.state()).toEqual({ ...before, "CLAUDE.md": `${before["CLAUDE.md"] as string}\r\nTwice.\r\n` });
  });

  test("counts in a copy that an editor saved in the place of a link, unless own text would be lost", async () => {
    const { source, project } = await withOwn();
    const before = project.state();
    const text = project.read("AGENTS.md").replace("secrets", "keys");
    replaceLink(project, "CLAUDE.md", `${text}Private.\n`);
    expect((await changesNothing(project, 5, "propose")).stderr).toContain("text of the project's own");
    await project.write({ "CLAUDE.md": text }).ok("propose");
    expect(proposed(source)).toEqual(KEYS);
    expect(project.state()).toEqual(before);
  });

  test("goes to a source in a folder, and the block then has it", async () => {
    const { box, project } = await withOwn();
    const folder = box.sub("near").write({ ...RULE_FILES, "rules.md": "Be kind.\n" });
    await project.ok("add", "../near");
    edit(project, "AGENTS.md", "kind", "brief");
    const edited = project.read("AGENTS.md");
    await project.ok("propose");
    expect(folder.read("rules.md")).toBe("Be brief.\n");
    expect(project.read("AGENTS.md")).toBe(edited);
    await project.ok("status");
  });
});

describe("own text in the place of an output", () => {
  const linkless = async () => {
    const { box, source, project } = await withOwn();
    return { source, project: await linklessClone(box, project) };
  };
  test.each([
    ["a one-line import in copy mode", () => withOwn(undefined, ["--copy"]), (text) => `${text}Private.\n`],
    ["a one-line import in a linkless checkout", linkless, (text) => `${text}Private.\n`],
    ["a link to the own file", withOwn, (text) => `${text}Private.\n`],
    ["a link to `.contexts.md`", () => withOwn({}), () => "Private.\n"],
  ])("is left out and stays: %s", async (_, start, write) => {
    const { source, project } = await start();
    replaceLink(project, "CLAUDE.md", write(project.read("CLAUDE.md")));
    const before = project.state();
    edit(project, "AGENTS.md", "secrets", "keys");
    expect((await project.json("propose")).findings).toMatchObject([{ code: "own-text", path: "CLAUDE.md" }]);
    expect(proposed(source)).toEqual(KEYS);
    expect(project.state()).toEqual(before);
  });
});

test("in a linkless checkout, an edit of a link copy is proposed, and --local starts an own file", async () => {
  const { box, source, project } = await withOwn({});
  const clone = await linklessClone(box, project);
  edit(clone, "CLAUDE.md", "secrets", "keys");
  await clone.ok("propose");
  expect(proposed(source)).toEqual(KEYS);
  expect(clone.git("status", "--porcelain")).toBe("");
  clone.append("CLAUDE.md", "Ours.\n");
  await clone.ok("propose", "--local");
  clone.commit();
  project.git("pull", "-q", clone.root);
  expect(project.read("CLAUDE.md")).toMatch(/Review all.*contexts:end -->\n\nOurs.\n$/s);
  await project.ok("status");
});

test("an edit of a layer that is another folder's own file lands outside that file's block", async () => {
  const own = { "AGENTS.md": `---\na: b\n---\n${MINE}`, "web/main.c": "" };
  const { project } = await withOwn(own);
  project.append("contexts.yml", "local:\n  web: { context_source: ./AGENTS.md }\n");
  await project.ok("sync");
  const before = project.read("AGENTS.md");
  const change = (text) => `${text.replace("a: b", "a: c").replace("make first", "make last")}Then test.\n`;
  project.write({ "web/.contexts.md": change(project.read("web/.contexts.md")) });
  await project.ok("propose");
  expect(project.read("AGENTS.md")).toBe(change(before));
  await project.ok("status");
});

test("the preview shows text that was only added around a `.contexts.md`, and --local does what `sync` does", async () => {
  const { box, project } = await withOwn({});
  const other = box.clone(project, "other");
  for (const one of [project, other]) one.append("AGENTS.md", "\nUse the framework's docs.\n");
  const { stdout, stderr } = await changesNothing(project, 0, "propose", "--dry-run");
  expect(stdout).toContain("+Use the framework's docs.");
  expect(stderr).toMatch(/only added before or after `AGENTS.md`.*--local/s);
  await project.ok("propose", "--local");
  await other.ok("sync");
  expect(project.state()).toEqual(other.state());
});

test.each(["symlink", "copy"])("a version 2 lock stays as it is, until --local converts it (%s)", async (mode) => {
  const { box, project } = releasedProject({ mode, commit: "files" });
  edit(project, "pay/AGENTS.md", "whole cents", "whole pence");
  await project.ok("propose");
  const text = proposed(box.sub("github/acme/tree.git"))["payments/NODE.md"];
  expect(text).toContain("whole pence");
  expect(text).not.toContain(".contexts");
  expect(project.git("status", "--porcelain")).toBe("");
  project.append("api/AGENTS.md", "Ours.\n");
  await project.ok("propose", "--local");
  expect(project.read("api/AGENTS.md")).toMatch(/Version every route.*contexts:end -->\n\nOurs.\n$/s);
  await project.ok("status");
});
