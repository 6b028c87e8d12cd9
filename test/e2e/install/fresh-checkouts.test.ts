import { expect, test } from "vitest";
import { ownedRepo } from "../../support/runs.js";
import { sandbox } from "../../support/sandbox.js";
import { start } from "../../support/tasks.js";

test("a task's worktree under `commit: none` has no drift until git really shows the files", async () => {
  const box = sandbox();
  box.github("acme/tree", { "NODE.md": "---\ntitle: Shop\nowners: [ann]\npaths: [.]\n---\nUse tabs.\n" });
  const home = box.repo("project", { "main.txt": "" });
  await home.write({ "CLAUDE.md": "Mine.\n" }).ok("add", "acme/tree", "--private");
  const worktree = await start(home, "ann");
  expect(await worktree.json("status")).toMatchObject({ exit: 0, findings: [] });
  await worktree.ok("doctor", "--offline");
  expect(worktree.git("status", "--porcelain")).toBe("");
  home.write({ ".git/info/exclude": "" });
  expect(await worktree.json("status")).toMatchObject({ exit: 5, findings: [{ code: "exposed" }] });
});

test("`install` in a clone says that it only filled the cache", async () => {
  const { box, home } = await ownedRepo();
  expect((await box.clone(home, "clone").ok("install")).stdout).toMatch(/^Put \d+ files in `.contexts\/cache\/`\n$/);
});

test("`check` in a clone says that a new agent is not in the base yet", async () => {
  const { box, home } = await ownedRepo();
  const clone = box.clone(home, "clone");
  clone.append("contexts.yml", "agents:\n  helper: { owners: [ann] }\n");
  clone.commit();
  expect((await clone.json("check", "--agent", "helper")).error).toMatchObject({
    code: "unknown-agent",
    message: expect.stringContaining("no agent `helper` in `origin/main`"),
  });
});
