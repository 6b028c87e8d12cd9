import { expect, test } from "vitest";
import { changesNothing, installed, team } from "../../support/team-project.js";

test("with no lock, no gate passes", async () => {
  const { project } = team();
  for (const command of [["status"], ["install"], ["update", "--check"]]) {
    expect((await changesNothing(project, 4, ...command)).stderr).toContain("there is no `contexts.lock`");
  }
});

test("`status` in a subfolder checks the whole project", async () => {
  const { project } = await installed();
  await project.sub("web").ok("status");
  expect((await project.write({ "api/CLAUDE.md": null }).sub("web").run("status")).code).toBe(5);
});

test("a question for upstream fails when upstream cannot answer", async () => {
  const { box, project } = await installed();
  await project.ok("update", "--check");
  expect((await project.run("update", "--check", "--offline")).code).not.toBe(0);
  box.write({ github: null });
  await changesNothing(project, 3, "update", "--check");
  await changesNothing(project, 3, "status", "--remote");
});

test.each([
  ["a link aimed at another target's text", { "AGENTS.md": { link: "api/.contexts.md" } }],
  ["a deleted rendered file", { "api/.contexts.md": null }],
  ["a folder in the place of a link", { "AGENTS.md": null, "AGENTS.md/x": "" }],
  ["a folder that became a symlink", { api: { link: "web" } }],
  ["a folder that is gone", { api: null }],
  ["a deleted manifest", { "contexts.yml": null }],
  ["an ignored `.contexts`", { ".gitignore": ".contexts\n" }],
])("`status` fails on %s", async (_, damage) => {
  const { project } = await installed();
  expect((await project.write(damage).run("status")).code).toBe(5);
});

test("`install` skips a folder that is gone, with a warning", async () => {
  const { project } = await installed();
  const result = await project.write({ api: null }).json("install");
  expect(result).toMatchObject({ exit: 0, findings: [{ code: "drifted", path: "api" }] });
  expect(project.has("api")).toBe(false);
});
