import { describe, expect, test } from "vitest";
import { installed, MINE, offering, ROOT, team } from "../../support/team-project.js";

const PARAGRAPH = "Always run the whole suite of tests before you open a pull request here.\n";

function withSkill(files) {
  const world = team(files);
  world.box.github("acme/kit", { "skills/pdf/SKILL.md": "---\nname: pdf\ndescription: PDFs\n---\n\nFill it.\n" });
  return world;
}

describe("a project whose `AGENTS.md` is a link to `.agents/AGENTS.md`", () => {
  const FILES = {
    ".agents/AGENTS.md": MINE,
    "AGENTS.md": { link: ".agents/AGENTS.md" },
    "CLAUDE.md": { link: "AGENTS.md" },
  };

  test("keeps its links, and that file gets the block", async () => {
    const { project } = team(FILES);
    const original = project.state();
    await project.ok("add", "acme/team");
    expect(project.linkOf("AGENTS.md")).toBe(".agents/AGENTS.md");
    expect(project.has(".contexts.md")).toBe(false);
    expect(project.read("CLAUDE.md")).toContain(ROOT);
    project.append(".agents/AGENTS.md", PARAGRAPH);
    await project.ok("status");
    await project.ok("reset", "-y");
    expect(project.state()).toEqual({ ...original, ".agents/AGENTS.md": MINE + PARAGRAPH });
  });

  test("leaves that file alone where it is the source", async () => {
    const { project } = team({ ...FILES, ".agents/contexts.yml": offering({ ".": "AGENTS.md" }) });
    await project.ok("add", "./.agents");
    expect(project.read(".agents/AGENTS.md")).toBe(MINE);
    expect(project.read("CLAUDE.md")).toBe(MINE);
  });
});

test("`verify` does not ask to delete the only copy of a paragraph in a `local` layer", async () => {
  const { project } = await installed({ "web/AGENTS.md": PARAGRAPH, "AGENTS.md": { link: "web/AGENTS.md" } });
  expect((await project.json("verify")).findings).toEqual([]);
});

test("a page of the manual called `gemini.md` is not taken for instructions", async () => {
  const { project } = await installed({ "docs/models/gemini.md": PARAGRAPH });
  expect((await project.ok("doctor")).stdout).not.toContain("gemini.md");
});

test("the hint about an ignored skill makes `status` pass in a clone", async () => {
  const { box, project } = withSkill({ ".gitignore": ".agents/skills/*\n.claude/skills/*\n" });
  const { findings } = await project.json("add", "acme/kit");
  const { hint } = findings.find(({ code }) => code === "ignored");
  project.git(.../`git ([^`]+)`/.exec(hint)[1].split(" "));
  project.commit();
  expect((await box.clone(project, "clone").run("status")).code).toBe(0);
});

test("a clone that lacks only ignored links to skills has not drifted, and `install` makes them", async () => {
  const { box, project } = withSkill({ ".gitignore": ".claude/\n" });
  await project.ok("add", "acme/kit");
  project.commit();
  const clone = box.clone(project, "clone");
  expect((await clone.json("status")).findings).toMatchObject([{ code: "ignored", severity: "note" }]);
  await clone.ok("status", "--tag", "default");
  await clone.ok("install");
  expect(clone.linkOf(".claude/skills/pdf")).toBe("../../.agents/skills/pdf");
});

test("a project's own `CLAUDE.md` gets Claude Code the skills, and ours does not", async () => {
  const own = withSkill({ "CLAUDE.md": MINE, ".cursorignore": "" }).project;
  await own.ok("add", "acme/kit");
  expect(own.read("contexts.yml")).toContain("tools: [claude, cursor]");

  const { project } = withSkill({ ".cursorignore": "" });
  await project.ok("add", "acme/team");
  await project.ok("add", "acme/kit");
  expect(project.read("contexts.yml")).toContain("tools: [cursor]");
});

test("`reset` names the items that it removes", async () => {
  const { project } = withSkill({});
  await project.ok("add", "acme/kit");
  expect((await project.ok("reset", "-y")).stdout).toContain("removed  skill:pdf");
});
