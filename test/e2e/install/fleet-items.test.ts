import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";
import { servers, skill } from "../../support/skill-tree.js";

function workspace() {
  const box = sandbox();
  const source = box.github("acme/kit", {
    "contexts.yml": "skills: [skills/*]\nmcp: [mcp.json]\n",
    "skills/lint/SKILL.md": skill("lint"),
    "mcp.json": servers("tracker", "wiki"),
  });
  return { source, top: box.sub("work"), api: box.repo("work/api"), web: box.repo("work/web") };
}

test("`-r` adds, checks, restores and updates items", async () => {
  const { source, top, api, web } = workspace();
  expect((await top.ok("add", "-r", "acme/kit", "--allow-run", "tracker")).stdout).toMatch(/api +changed .*3 items/);
  expect((await top.ok("status", "-r")).stdout).toContain("--allow-run mcp:wiki");
  web.write({ ".agents/skills/lint": null });
  expect(await top.run("status", "-r")).toMatchObject({
    code: 5,
    stdout: expect.stringMatching(/missing +skill:lint/),
  });
  await top.ok("install", "-r");
  await top.ok("status", "-r");

  source.commit({ "mcp.json": servers("tracker", "wiki").replace("tracker-server", "tracker-2") });
  expect((await top.run("update", "-r", "--check")).stdout).toMatch(/api +behind .*1 item/);
  expect((await top.run("update", "-r", "-y")).code).toBe(5);
  await top.ok("update", "-r", "--allow-run", "mcp:tracker");
  for (const repo of [api, web]) expect(repo.read(".mcp.json")).toContain("tracker-2");
});

test.each(["sync", "update"])("`%s -r --allow-run` approves each item in the repos that have it", async (command) => {
  const { top, api, web } = workspace();
  await api.ok("add", "acme/kit", "--only", "mcp:tracker");
  await web.ok("add", "acme/kit", "--only", "mcp:wiki");
  const before = top.state();
  expect(await top.run(command, "-r", "--allow-run", "tracker", "wki")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no repo has an item `wki`"),
  });
  expect(top.state()).toEqual(before);
  await top.ok(command, "-r", "--allow-run", "tracker", "wiki");
  expect(api.read(".mcp.json")).toContain("tracker-server");
  expect(web.read(".mcp.json")).toContain("wiki-server");
});
