import path from "node:path";
import { describe, expect, test } from "vitest";
import { parseDocument } from "yaml";
import { contexts } from "../../support/library.js";
import { RELEASED_PROJECTS, releasedProject } from "../../support/released-projects.js";
import { useEnvironmentOf } from "../../support/sources.js";
import { changesNothing } from "../../support/team-project.js";
import { crawl } from "../../support/trees.js";

/** What each target's files say, in order. The root's `Use tabs.` and the tree's first line are gone upstream. */
const TEXTS = {
  ".": ["Use tabs.", "Run make first."],
  api: ["Version every route."],
  jobs: ["Retry three times.", "Log each start."],
  pay: ["Ship small changes.", "Amounts are whole cents.", "Test against the fake bank."],
  web: ["Render on the server.", "Keep pages light."],
};
const ANY_TEXT = new RegExp(Object.values(TEXTS).flat().join("|"), "g");
const NAMES = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];

const select = (files, keep) => Object.fromEntries(Object.entries(files).filter(([file, value]) => keep(file, value)));
const filesOf = (folder) => select(folder.state(), (_, value) => value !== "(folder)");
const isInstalled = (file) => file.startsWith(".contexts/") || NAMES.includes(path.posix.basename(file));
const withoutJournal = (files) => select(files, (file) => !/^\.contexts\/(?:journal\/|cache\/\.gitignore)/.test(file));
const gitStatus = (repo) => repo.git("status", "--porcelain", "--untracked-files=all");
const commitsOf = (lock) => [lock.sources.team.commit, lock.sources.tree.commit];

/** `status` is clean, and neither it nor `install` changes a file. The first test below asks the same of the binary. */
async function expectSettled(project) {
  useEnvironmentOf(project);
  const before = project.state();
  const status = await contexts.status({ cwd: project.root });
  expect(status).toSatisfy(contexts.isClean);
  expect(project.state()).toEqual(before);
  await contexts.install({ cwd: project.root });
  expect(project.state()).toEqual(before);
}

function expectEachTextOnce(project) {
  for (const [target, texts] of Object.entries(TEXTS)) {
    for (const name of NAMES) {
      expect(project.sub(target).read(name).match(ANY_TEXT), `${target}/${name}`).toEqual(texts);
    }
  }
}

/** The manifest stays, since it holds the `local` layer that was listed by hand. */
async function expectResetRestores(project, before) {
  await project.ok("reset", "-y");
  expect(select(filesOf(project), (file) => file !== "contexts.yml")).toEqual(before);
}

describe.each(RELEASED_PROJECTS)("a project with lock version 2, mode $mode and commit $commit", (settings) => {
  const isPrivate = settings.commit === "none";

  test("passes `status` and `install`, which change nothing", async () => {
    const { project, after } = releasedProject(settings);
    const exclude = project.read(".git/info/exclude");
    expect(filesOf(project)).toEqual(after);
    await changesNothing(project, 0, "status");
    await changesNothing(project, 0, "install");
    expect(gitStatus(project)).toBe("");
    expect(project.read(".git/info/exclude")).toBe(exclude);
    expectEachTextOnce(project);
  });

  test("gets the same bytes in a fresh clone", async () => {
    const { box, project, after } = releasedProject(settings);
    const clone = box.clone(project, "clone");
    // Git carries nothing of a private install, so its owner brings the manifest, the lock and the layers along.
    if (isPrivate) clone.write(select(after, (file) => !isInstalled(file)));
    else await changesNothing(clone, 0, "status");
    await clone.ok("install");
    expect(withoutJournal(filesOf(clone))).toEqual(withoutJournal(after));
    expect(gitStatus(clone)).toBe("");
    await expectSettled(clone);
  });

  test("gets the same bytes after every installed file is deleted", async () => {
    const { project, after } = releasedProject(settings);
    for (const file of [".contexts", ...Object.keys(after).filter(isInstalled)]) {
      if (project.has(file)) project.write({ [file]: null });
    }
    await project.ok("install");
    expect(withoutJournal(filesOf(project))).toEqual(withoutJournal(after));
    expect(gitStatus(project)).toBe("");
    await expectSettled(project);
  });

  test("gets its hand-written files back from `reset`", async () => {
    const { project, before } = releasedProject(settings);
    await expectResetRestores(project, before);
  });

  describe("after its first `sync`", () => {
    async function converted(world = releasedProject(settings)) {
      await world.project.ok("sync");
      expect(JSON.parse(world.project.read("contexts.lock")).version).toBe(3);
      return world;
    }

    test("keeps its pins, its `local` layers and its text", async () => {
      const { project, after } = await converted();
      expect(commitsOf(JSON.parse(project.read("contexts.lock")))).toEqual(
        commitsOf(JSON.parse(after["contexts.lock"])),
      );
      expect(filesOf(project)).toMatchObject(select(after, (file) => !isInstalled(file) && file !== "contexts.lock"));
      expectEachTextOnce(project);
      const { reached, dead } = crawl(project, ["api/AGENTS.md", "pay/AGENTS.md"]);
      expect(reached.map((file) => path.posix.basename(file))).toEqual(
        expect.arrayContaining(["errors.md", "refunds.md", "secrets.md"]),
      );
      expect(dead).toEqual([]);
      await expectSettled(project);
      await changesNothing(project, 0, "sync");

      await project.write({ "AGENTS.project.md": "Run ninja first.\n" }).ok("sync");
      expect(project.read("AGENTS.md")).toContain("Run ninja first.");
      expect(project.read("AGENTS.md")).not.toContain("Run make first.");
      expect(gitStatus(project) === "", "git sees no change").toBe(isPrivate);
    });

    test.skipIf(isPrivate)("takes an `AGENTS.project.md` back into its file", async () => {
      const { project } = await converted();
      project.commit();
      const [own, manifest] = [project.read("AGENTS.project.md"), parseDocument(project.read("contexts.yml"))];
      manifest.deleteIn(["local", "."]);
      project.write({ "contexts.yml": String(manifest) }).git("mv", "-f", "AGENTS.project.md", "AGENTS.md");
      await project.ok("sync");
      expect(project.read("AGENTS.md").split("<!-- contexts:end -->\n\n")[1]).toBe(own);
      expect(project.read("AGENTS.md").split("Run make first.")).toHaveLength(2);
      await expectSettled(project);
    });

    test("has no link that leaves its folder, and no rendered file under `.contexts/`", async () => {
      const files = filesOf((await converted()).project);
      const links = select(files, (_, value) => typeof value === "object");
      expect(settings.mode === "copy" ? links : select(links, (_, { link }) => link.includes("/"))).toEqual({});
      expect(select(files, (file) => /^\.contexts\/files\/[^/]+\.ctx\.md$/.test(file))).toEqual({});
    });

    test.skipIf(isPrivate)("is fine for a teammate who had the old layout and pulls", async () => {
      const world = releasedProject(settings);
      const teammate = world.box.clone(world.project, "teammate");
      // The teammate's journal and cache are the ones that the release wrote.
      teammate.write(select(world.after, (file) => !teammate.has(file)));
      const { project } = await converted(world);
      project.commit();

      teammate.git("pull", "-q");
      await changesNothing(teammate, 0, "status");
      await teammate.ok("install");
      expect(gitStatus(teammate)).toBe("");
      expect(withoutJournal(filesOf(teammate))).toEqual(withoutJournal(filesOf(project)));
      await expectSettled(teammate);
    });

    test("gets its hand-written files back from `reset`", async () => {
      const { project, before } = await converted();
      await expectResetRestores(project, before);
    });
  });
});
