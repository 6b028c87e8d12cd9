import { describe, expect, test } from "vitest";
import { installShop } from "../../support/trees.js";

const check = (project, ...flags) => project.json("check", "--agent", "alice", ...flags);

async function expectNoBase(project, message, ...flags) {
  const { exit, error } = await check(project, ...flags);
  expect(exit).toBe(3);
  expect(error?.message).toMatch(message);
  expect(error?.hint).toMatch("--base");
}

/** The branch `work` has a commit outside the boundary. */
async function strayed() {
  const shop = await installShop();
  shop.project.git("switch", "-qc", "work");
  shop.project.commit({ "README.md": "1" });
  return shop;
}

describe("a branch is not its own base", () => {
  test("on the default branch without a remote", async () => {
    const { project } = await installShop();
    project.commit({ "README.md": "1" });
    project.write({ "src/pay/charge.ts": "1" });
    await expectNoBase(project, /very branch/);
    await expectNoBase(project, /very branch/, "--base", "main");
    expect(await check(project, "--base", "HEAD")).toMatchObject({ exit: 0, scope: "uncommitted" });
    expect((await check(project, "--base", "main~")).exit).toBe(5);
  });

  test("in a clone whose `origin/HEAD` is that branch", async () => {
    const { box, project } = await strayed();
    const clone = box.clone(project, "clone");
    await expectNoBase(clone, /very branch/);
    await expectNoBase(clone, /very branch/, "--base", "origin/work");
    clone.git("switch", "-q", "--detach");
    await expectNoBase(clone, /very branch/);
    clone.git("switch", "-q", "work");
    clone.commit({ "src/pay/charge.ts": "1" });
    await expectNoBase(clone, /very branch/);
    expect((await check(clone, "--base", "origin/main")).violations).toMatchObject([{ path: "README.md" }]);
  });

  test("on a `main` that has nothing to push", async () => {
    const { box, project } = await installShop();
    const clone = box.clone(project, "clone");
    await expectNoBase(clone, /very branch/);
    clone.commit({ "src/pay/charge.ts": "1" });
    expect(await check(clone)).toMatchObject({ exit: 0, base: { ref: "origin/main" }, changed: ["src/pay/charge.ts"] });
  });
});

describe("a base is ambiguous", () => {
  test("if a git tag has its name", async () => {
    const { project } = await strayed();
    project.git("tag", "main");
    project.git("config", "core.warnAmbiguousRefs", "false");
    await expectNoBase(project, /ambiguous/, "--base", "main");
    await expectNoBase(project, /ambiguous/, "--base", "main~0");
    expect((await check(project, "--base", "refs/heads/main")).exit).toBe(5);
    expect((await check(project)).exit).toBe(5);
  });

  test("if there are both `main` and `master`", async () => {
    const { project } = await strayed();
    project.git("branch", "master");
    await expectNoBase(project, /`main`.*`master`/);
  });

  test("after merges in both directions", async () => {
    const { project } = await strayed();
    project.git("switch", "-q", "main");
    const theirs = project.commit({ theirs: "" });
    project.git("merge", "-qm", "Merge", "work");
    project.git("switch", "-q", "work");
    project.git("merge", "-qm", "Merge", theirs);
    await expectNoBase(project, /several merge bases/);
  });
});

describe("a tag switch is redone with the base's own files", () => {
  const TAGS = {
    "contexts.yml": [
      'version: "1"',
      "mappings: { .: { context_source: ./root.txt } }",
      "tags: { review: { mappings: { docs: { context_source: ./root.txt } } } }",
    ].join("\n"),
    "root.txt": "Build.\n",
  };
  const SITE = { "mkdocs.yml": "site_name: Shop\nexclude_docs: |\n  AGENTS.md\n" };
  const EDITS = [
    ["a new `.gitignore`", {}, { "docs/.gitignore": "CLAUDE.md\n" }],
    ["a deleted `.gitignore`", { "docs/.gitignore": "CLAUDE.md\n" }, { "docs/.gitignore": null }],
    ["a new site config", {}, SITE],
    ["a deleted site config", SITE, { "mkdocs.yml": null }],
  ];

  async function started(files) {
    const { project } = await installShop(TAGS, { "docs/index.txt": "", ...files });
    project.append("contexts.yml", "agents:\n  alice:\n    allow: [/docs/, /mkdocs.yml]\n");
    project.commit();
    project.git("switch", "-qc", "work");
    return project;
  }

  test.each(EDITS)("so %s cannot choose what it installs", async (_, files, edit) => {
    const project = await started(files);
    await project.write(edit).ok("update", "--tag", "review");
    expect((await check(project)).violations.map(({ path }) => path)).toContain("contexts.lock");
  });

  test.each(EDITS)("so %s afterwards does not spoil it", async (_, files, edit) => {
    const project = await started(files);
    await project.ok("update", "--tag", "review");
    expect(await check(project.write(edit))).toMatchObject({ violations: [], changed: Object.keys(edit) });
  });
});
