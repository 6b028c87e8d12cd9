// Git's ordinary life loses nothing and hides nothing.
import { describe, expect, test } from "vitest";
import {
  gitUntilConflict,
  JOINS,
  joinsIn,
  LAYOUTS,
  OWN_TEXT,
  replaceIn,
  threeSources,
  unmergedIn,
} from "../../support/git-operations.js";
import { releasedProject } from "../../support/released-projects.js";
import { changesNothing, installed, MINE, offering, team } from "../../support/team-project.js";

const WITH_BLOCK = LAYOUTS.filter(({ files }) => Object.keys(files).length > 0);
const [, BLOCK] = LAYOUTS;
const [CONFLICTED_LOCK, EDITED] = [4, 5];

const textsOf = (project) => ["AGENTS.md", "CLAUDE.md", "GEMINI.md"].map((name) => project.read(name)).join("");
const sourcesIn = (text) => text.match(/^\w+(?= 3\.$)/gm);
const shown = (project) => project.git("status", "--porcelain", "-uall");

/** `changes` gives the two changes that git is to join. */
async function joined(way, changes) {
  const world = await threeSources(way);
  world.project.git("config", "merge.conflictStyle", way.style ?? "merge");
  await JOINS[way.join](world.project, ...changes(world));
  return world;
}

async function expectSettled(project, { holder, files }) {
  expect(textsOf(project)).not.toMatch(/^[<=>|]{7}/m);
  expect(project.read(holder).endsWith(OWN_TEXT)).toBe(holder in files);
  project.git("add", "-A");
  await project.ok("status");
}

describe("two renderings", () => {
  test.each(joinsIn(LAYOUTS, 0))("that conflict are settled by `sync`: $join, $layout, $style", async (way) => {
    const { project } = await joined(way, ({ remap }) => [() => remap("two", "web"), () => remap("three", ".", "api")]);
    expect(unmergedIn(project)).toContain(way.holder);
    expect((await project.run("status")).code).toBe(CONFLICTED_LOCK);
    await project.ok("sync");
    expect(sourcesIn(project.read(way.holder).replace(OWN_TEXT, ""))).toEqual(["one", "three"]);
    const { entries, findings } = await project.json("status");
    expect(findings).toContainEqual(expect.objectContaining({ code: "unmerged", path: way.holder }));
    expect(entries.filter(({ target, state }) => target === "." && state === "ok")).toEqual([]);
    await expectSettled(project, way);
  });

  test.each(joinsIn(LAYOUTS, 1))("that git has blended are no edit: $join, $layout", async (way) => {
    const { project, sources } = await joined(way, ({ reword }) => [
      () => reword("one", "one 2.", "First."),
      () => reword("two", "two 4.", "Second."),
    ]);
    expect(unmergedIn(project)).toEqual(["contexts.lock"]);
    sources.one.commit({ "rules.md": "Third.\n" });
    await project.ok("update", "one");
    expect(project.read(way.holder).match(/First|Second|Third/g)).toEqual(["Third", "Second"]);
    await expectSettled(project, way);
  });

  test.each(LAYOUTS.slice(0, 2))("whose markers were committed are never `ok`: $layout", async (layout) => {
    const { project } = await joined({ ...layout, join: "merge", style: "diff3" }, ({ remap }) => [
      () => remap("two", "web"),
      () => remap("three", ".", "api"),
    ]);
    const conflicted = project.read(layout.holder);
    await project.ok("sync");
    project.commit({ [layout.holder]: conflicted });
    expect((await project.run("status")).code).toBe(EDITED);
    await project.ok("sync");
    await expectSettled(project, layout);
  });
});

describe("an edit of a source's text", () => {
  test.each(joinsIn(LAYOUTS, 2))("in a conflict stops every command: $join, $layout, $style", async (way) => {
    const { project } = await joined(way, ({ project: repo, reword }) => [
      () => reword("one", "one 2.", "Upstream."),
      () => replaceIn(repo, way.holder, "one 2.", "Mine."),
    ]);
    expect(unmergedIn(project)).toEqual([way.holder]);
    for (const command of ["status", "install", "sync"]) await changesNothing(project, EDITED, command);
    expect(project.read(way.holder)).toContain("Mine.");
  });

  test.each(joinsIn(LAYOUTS, 3))("that git has merged cleanly is still an edit: $join, $layout", async (way) => {
    const { project } = await joined(way, ({ project: repo, reword }) => [
      () => reword("one", "one 2.", "Upstream."),
      () => replaceIn(repo, way.holder, "two 4.", "Mine."),
    ]);
    expect(unmergedIn(project)).toEqual([]);
    for (const command of ["status", "sync"]) await changesNothing(project, EDITED, command);
  });

  test.each(LAYOUTS.slice(0, 2))("that only the index holds is not hidden: $layout", async (layout) => {
    const { project } = await joined({ ...layout, join: "checkout -m" }, ({ project: repo, reword }) => [
      () => reword("one", "one 2.", "Upstream."),
      () => replaceIn(repo, layout.holder, "one 2.", "Mine."),
    ]);
    project.git("checkout", "--ours", layout.holder);
    for (const command of ["status", "install", "sync"]) await changesNothing(project, EDITED, command);
  });

  test.each([
    ["above the markers", "one 2.", "one 2.\nMine."],
    ["in the common ancestor's lines", "\n=======", "\nMine.\n======="],
  ])("made %s of two renderings' conflict stops `sync`", async (_, from, to) => {
    for (const layout of LAYOUTS.slice(0, 2)) {
      const { project } = await joined({ ...layout, join: "merge", style: "diff3" }, ({ remap }) => [
        () => remap("two", "web"),
        () => remap("three", ".", "api"),
      ]);
      replaceIn(project, layout.holder, from, to);
      await changesNothing(project, EDITED, "sync");
    }
  });

  test("that only moves lines after a merge commit is still an edit", async () => {
    const { project } = await joined({ ...BLOCK, join: "merge" }, ({ project: repo, reword }) => [
      () => reword("one", "one 2.", "Upstream."),
      () => repo.write({ "web/main.c": "Other work.\n" }),
    ]);
    replaceIn(project, "AGENTS.md", "Upstream.\n\none 3.", "one 3.\n\nUpstream.");
    await changesNothing(project, EDITED, "install");
  });

  test.each([
    ["symlink", ".contexts/files/_root.ctx.md"],
    ["copy", "AGENTS.md"],
  ])("that only the index holds is not hidden under a version 2 lock, in %s mode", async (mode, rendered) => {
    const { project } = releasedProject({ mode, commit: "files" });
    project.git("checkout", "-qb", "topic");
    project.commit({ [rendered]: `${project.read(rendered)}Mine.\n` });
    project.git("checkout", "-q", "main");
    const installedText = project.read(rendered);
    project.commit({ [rendered]: "Other.\n" });
    gitUntilConflict(project, "merge", "topic");
    project.write({ [rendered]: installedText });
    expect(unmergedIn(project)).toEqual([rendered]);
    for (const command of ["status", "install", "sync"]) await changesNothing(project, EDITED, command);
  });
});

describe("own text", () => {
  test.each(joinsIn(WITH_BLOCK, 0))("merges with no conflict and no command: $join, $layout", async (way) => {
    const { project } = await joined(way, ({ project: repo, reword }) => [
      async () => {
        replaceIn(repo, way.holder, "Own 1.", "First.");
        await reword("two", "two 5.", "Upstream.");
      },
      () => replaceIn(repo, way.holder, "Own 5.", "Second."),
    ]);
    expect(unmergedIn(project)).toEqual([]);
    expect(project.read(way.holder).match(/First|Second|Upstream/g)).toEqual(["Upstream", "First", "Second"]);
    await project.ok("status");
  });

  test.each(["merge", "diff3"])(
    "keeps its own conflict while `sync` settles the block's, in %s style",
    async (style) => {
      const change = (project, own, remap) => () => {
        replaceIn(project, "AGENTS.md", "Own 4.", own);
        return remap();
      };
      const { project } = await joined({ ...BLOCK, join: "merge", style }, ({ project: repo, remap }) => [
        change(repo, "First.", () => remap("two", "web")),
        change(repo, "Second.", () => remap("three", ".", "api")),
      ]);
      const ownText = () => project.read("AGENTS.md").slice(project.read("AGENTS.md").indexOf("Own 1."));
      const conflicted = ownText();
      await project.ok("sync");
      expect(ownText()).toBe(conflicted);
      expect(project.read("AGENTS.md").match(/^<{7}/gm)).toHaveLength(1);
      expect(sourcesIn(project.read("AGENTS.md"))).toEqual(["one", "three", "Own"]);
      expect((await project.run("status")).code).toBe(EDITED);
    },
  );
});

describe("a branch from before `add`", () => {
  test.each(LAYOUTS)("commits nothing of ours, and the way back needs no command: $layout", async (layout) => {
    const { project, reword } = await threeSources(layout);
    replaceIn(project, layout.holder, "one 2.", "Mine.");
    await project.ok("install", "--force");
    for (const file of project.git("ls-files", "--others", "--exclude-standard").split("\n")) {
      expect(file).toMatch(/\.bak$/);
      project.write({ [file]: null });
    }
    await reword("one", "one 1.", "See [more](contexts.yml).");
    project.commit();
    project.git("checkout", "-qb", "old", "main~2");
    expect(shown(project)).toBe("");
    project.git("checkout", "-q", "main");
    await project.ok("status");
  });

  test("is merged into the file that has got a block", async () => {
    const { project } = await threeSources(BLOCK);
    project.git("checkout", "-qb", "old", "main~");
    project.commit({ "AGENTS.md": `${OWN_TEXT}Later.\n` });
    project.git("merge", "--no-edit", "main");
    expect(project.read("CLAUDE.md")).toMatch(/one 1\.[^]*Own 1\.[^]*Later\./);
    await project.ok("status");
  });
});

const SPARSE = {
  cone: ["--cone", "--no-sparse-index", "apps/a"],
  "a sparse index": ["--cone", "--sparse-index", "apps/a"],
  "no cone": ["--no-cone", "/*", "!/apps/b/", "!/notes/"],
};
const APPS = { "apps/a/main.c": "", "apps/b/main.c": "", "notes/a.md": "A note.\n" };

/** A clone that leaves out `apps/b` and `notes`. A glob feeds each app, and `apps/a` has a layer in `notes`. */
async function sparseClone(pattern, { files, flags }) {
  const ownFiles = Object.entries(files).map(([name, text]) => [`apps/b/${name}`, text]);
  const { box, source, project } = team({ ...APPS, ...files, ...Object.fromEntries(ownFiles) });
  source.commit({ "contexts.yml": offering({ ".": "root.md", "apps/*": "api.md" }) });
  await project.ok("add", "acme/team", ...flags);
  project.append("contexts.yml", "local:\n  apps/a: { context_source: ./notes/a.md }\n");
  await project.ok("sync");
  project.commit();
  const clone = box.clone(project, "clone");
  clone.git("sparse-checkout", "set", ...SPARSE[pattern]);
  expect(clone.has("apps/b")).toBe(false);
  expect(clone.has("notes")).toBe(false);
  return { source, clone };
}

describe.each(Object.keys(SPARSE).map((pattern, index) => ({ pattern, ...LAYOUTS[index] })))(
  "a sparse checkout with $pattern and $layout",
  ({ pattern, ...layout }) => {
    test("has no drift, and `install` and `sync` change nothing that git sees", async () => {
      const { clone } = await sparseClone(pattern, layout);
      await clone.ok("status");
      clone.write({ "apps/a/.contexts.md": null, "apps/a/AGENTS.md": null, "apps/a/CLAUDE.md": null });
      clone.write({ "apps/a/GEMINI.md": null });
      for (const command of ["install", "sync", "status"]) await clone.ok(command);
      expect(shown(clone)).toBe("");
      expect(clone.has("apps/b")).toBe(false);
    });

    test("takes an `update` that stays inside it, and the commit is whole", async () => {
      const { source, clone } = await sparseClone(pattern, layout);
      source.commit({ "root.md": "New.\n" });
      await clone.ok("update");
      clone.commit();
      clone.git("sparse-checkout", "disable");
      expect(clone.read("AGENTS.md")).toContain("New.");
      expect(clone.read("apps/a/AGENTS.md")).toContain("A note.");
      expect(clone.read("apps/b/AGENTS.md")).toContain("Version every route.");
      await clone.ok("status");
    });

    test("refuses what would change a folder outside it, and names the way on", async () => {
      const { source, clone } = await sparseClone(pattern, layout);
      source.commit({ "api.md": "New.\n" });
      for (const command of [["update"], ["reset", "-y"]]) {
        expect((await changesNothing(clone, 2, ...command)).stderr).toMatch(/git sparse-checkout add .*apps\/b/);
      }
      clone.git("sparse-checkout", "add", "apps/b");
      await clone.ok("update");
      expect(clone.read("apps/b/AGENTS.md")).toContain("New.");
    });
  },
);

test("a first `add` refuses a folder outside a sparse checkout, unless it commits nothing", async () => {
  const { project } = team();
  project.git("sparse-checkout", "set", "web");
  expect((await changesNothing(project, 2, "add", "acme/team")).stderr).toContain("git sparse-checkout add api");
  await project.ok("add", "acme/team", "--private");
  expect(shown(project)).toBe("");
  expect(project.has("api")).toBe(false);
});

describe.each(["skip-worktree", "assume-unchanged"])("a file that is marked `%s`", (flag) => {
  test("gets no block from `add`, since git would commit neither that nor the person's text", async () => {
    const { project } = team({ "AGENTS.md": MINE });
    project.git("update-index", `--${flag}`, "AGENTS.md");
    project.append("AGENTS.md", "Private.\n");
    const state = project.state();
    expect(await project.json("add", "acme/team")).toMatchObject({ error: { code: "personal" } });
    expect(project.state()).toEqual(state);
  });

  test.each(LAYOUTS.slice(0, 3))("hides no edit, and stops an `update` of it: $layout", async (layout) => {
    const { source, project } = await installed(layout.files, ...layout.flags);
    project.git("update-index", `--${flag}`, layout.holder);
    source.commit({ "api.md": "New.\n" });
    await project.ok("update");
    source.commit({ "root.md": "New.\n" });
    const { error } = await project.json("update");
    expect(error).toMatchObject({ code: "personal", hint: expect.stringContaining(`--no-${flag}`) });
    replaceIn(project, layout.holder, "Use tabs.", "Mine.");
    await changesNothing(project, EDITED, "status");
  });
});
