import { expect, test } from "vitest";
import { type Folder, sandbox } from "../../support/sandbox.js";
import { skill } from "../../support/skill-tree.js";

const skills = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [`skills/${name}/SKILL.md`, skill(name)]));

const marketplace = (plugins: Record<string, string | object>) => ({
  ".claude-plugin/marketplace.json": JSON.stringify({
    name: "market",
    plugins: Object.entries(plugins).map(([name, source]) => ({ name, source })),
  }),
});

const inRepo = (repo: string) => ({ source: "github", repo });

async function itemsOf(project: Folder) {
  return (await project.json("list")).items.map(({ name, source }) => `${source}:${name}`);
}

function market(name = "extra") {
  const box = sandbox();
  box.github("acme/market", {
    ...marketplace({ near: "./near", [name]: inRepo("acme/far") }),
    "near/skills/near/SKILL.md": skill("near"),
  });
  return { box, project: box.repo("project") };
}

test("a marketplace's entry in another repo is pinned, listed, updated and removed", async () => {
  const { box, project } = market();
  const far = box.github("acme/far", skills("one", "two"));
  await project.ok("add", "acme/market", "--only", "plugin:extra", "!skill:two", "--as", "skill:one=first");
  expect(await itemsOf(project)).toEqual(["extra:first"]);
  expect((await project.json("list")).sources).toContainEqual(
    expect.objectContaining({ name: "extra", inherited: true, commit: far.git("rev-parse", "HEAD") }),
  );
  project.commit();
  far.commit(skills("three"));
  await project.ok("sync");
  const clone = box.clone(project, "clone").write({ ".agents": null });
  await clone.ok("install");
  await clone.ok("status");
  expect(await itemsOf(project)).toEqual(["extra:first"]);
  expect((await project.run("update", "--check")).code).toBe(5);
  await project.ok("update");
  expect(await itemsOf(project)).toEqual(["extra:first", "extra:three"]);
  await project.ok("remove", "skill:first");
  expect(await itemsOf(project)).toEqual(["extra:three"]);
});

test("an entry that has its marketplace's name comes whole", async () => {
  const { box, project } = market("market");
  box.github("acme/far", skills("one"));
  await project.ok("add", "acme/market", "--only", "plugin:market");
  expect(await itemsOf(project)).toEqual(["market-2:one"]);
});

test("an entry's repo does not bring the entries of its own marketplace", async () => {
  const { box, project } = market();
  box.github("acme/far", { ...skills("one"), ...marketplace({ extra: "./", other: inRepo("acme/absent") }) });
  await project.ok("add", "acme/market");
  expect(await itemsOf(project)).toEqual(["market:near", "extra:one"]);
});

test.each(["market", "team"])("an entry that cannot be reached through `%s` says how to leave it out", async (name) => {
  const { box, project } = market("Far.Away");
  box.github("acme/team", { "contexts.yml": "sources:\n  market: { url: acme/market }\n" });
  const { code, stderr } = await project.run("add", `acme/${name}`);
  expect(code).not.toBe(0);
  const [, entry = ""] = /`contexts add acme\/\w+ --only '(!plugin:.*)'`/.exec(stderr) ?? [];
  await project.ok("add", `acme/${name}`, "--only", entry);
  expect(await itemsOf(project)).toEqual(["market:near"]);
});

test("a source's choice of items holds, and a kind only narrows it", async () => {
  const { box, project } = market();
  box.github("acme/skills", skills("one", "two"));
  box.github("acme/team", {
    "contexts.yml": [
      "sources:",
      "  market: { url: acme/market, only: [plugin:near] }",
      "  skills: { url: acme/skills, only: [skill:one], as: { skill:one: first } }\n",
    ].join("\n"),
  });
  await project.ok("add", "acme/team", "--only", "skill");
  expect(await itemsOf(project)).toEqual(["skills:first", "market:near"]);
  await project.ok("add", "acme/team", "--as", "skill:one=mine");
  expect(await itemsOf(project)).toEqual(["skills:mine", "market:near"]);
  await project.ok("status");
});
