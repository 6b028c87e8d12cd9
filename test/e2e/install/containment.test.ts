import { expect, test } from "vitest";
import { changesNothing, installed, MINE, offering, team } from "../../support/team-project.js";

test.each([".git/hooks", ".GIT", "../outside", ".contexts/files"])("a mapping into `%s` is refused", async (folder) => {
  const { source, project } = team();
  source.commit({ "contexts.yml": offering({ [folder]: "root.md" }) });
  await changesNothing(project, 2, "add", "acme/team", "--include-drifted");
  expect(project.has(`${folder}/AGENTS.md`)).toBe(false);
});

test.each(["api", ".contexts", ".contexts/files", ".contexts/journal"])(
  "nothing is written or deleted through a symlink at `%s`",
  async (folder) => {
    const { box, project } = await installed();
    const outside = box.sub("outside").write({ "stage/a.md": MINE, "AGENTS.md": MINE, ".contexts.md": MINE });
    const state = outside.state();
    project.write({ [folder]: { link: outside.root }, "CLAUDE.md": null });
    for (const command of [
      ["install", "--force"],
      ["sync", "--force"],
      ["reset", "-y", "--force"],
    ]) {
      const { code } = await project.run(...command);
      expect([0, 2]).toContain(code);
      expect(outside.state()).toEqual(state);
    }
  },
);

test.each([
  ["a target", '"api"', '"../outside"'],
  ["a link name", /"GEMINI\.md"/g, '"../GEMINI.md"'],
  ["a layer", /"notes\.md"/g, '"../outside/a.md"'],
  ["an output", '"path":"AGENTS.md"', '"path":"../outside/a.md"'],
])("`../` in %s of the lock is refused", async (_, from, to) => {
  const local = "local:\n  .: { context_source: notes.md }\n";
  const { box, project } = await installed({ "AGENTS.md": MINE, "notes.md": MINE, "contexts.yml": local });
  const outside = box.sub("outside").write({ "a.md": MINE });
  project.write({ "contexts.lock": project.read("contexts.lock").replace(from, to) });
  await changesNothing(project, 4, "install");
  await changesNothing(project, 4, "reset", "-y");
  expect(outside.state()).toEqual({ "a.md": MINE });
});

test("a symlink in a source reaches nothing outside it", async () => {
  const { box, source, project } = team();
  box.write({ "secret.md": MINE });
  for (const link of [box.path("secret.md"), "../../../secret.md", ".git/config"]) {
    source.commit({ "root.md": { link } });
    await changesNothing(project, 2, "add", "acme/team");
    expect((await changesNothing(project, 2, "add", source.root)).stderr).toContain("root.md");
  }
});
