import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";

test("registers a repo with what git knows of it, and a second run changes only what it is told", async () => {
  const box = sandbox();
  const api = box.repo("api");
  api.git("branch", "-m", "trunk");
  api.git("remote", "add", "origin", "https://me:secret@git.example/acme/api.git");
  const hub = box.repo("hub", { "contexts.yml": '# Ours\nversion: "1" # stays\n' });
  const register = ["init", "--repo", "../api/", "--role", "Service", "--hints", "orders,billing", "pay out"];
  await hub.ok(...register, "--dry-run");
  expect(hub.git("status", "--porcelain")).toBe("");
  expect((await hub.ok(...register)).stdout).toBe("Registered `api` (../api) in `contexts.yml`\n");
  expect((await hub.json(...register)).changes).toEqual([]);
  await hub.sub("docs").ok("init", "--repo", api.root, "--test", "make test", "--hints", "orders");
  expect(hub.read("contexts.yml")).toBe(`# Ours
version: "1" # stays
repositories:
  api:
    path: ../api
    url: https://git.example/acme/api.git
    mainBranch: trunk
    role: service
    hints: [orders]
    test: make test
`);
});

test("two folders of one name get two ids, and no path of this machine is written", async () => {
  const box = sandbox();
  box.clone(box.repo("api"), "legacy/api");
  const hub = box.repo("hub");
  await hub.ok("init", "--repo", "../api");
  expect((await hub.json("init", "--repo", "../legacy/api")).repository).toMatchObject({
    id: "legacy-api",
    isNew: true,
  });
  expect(hub.read("contexts.yml")).not.toContain(box.root);
});

test.each([
  [["--repo", "../nowhere"], {}, "there is no folder `../nowhere`"],
  [["--repo", "../api/src"], {}, "is only a part of"],
  [["--repo", "../api", "--role", "metaspec"], {}, "did you mean `metaspecs`?"],
  [["--repo", "../api"], { "context-manifest.json": "{}" }, "would hide it"],
  [["--hints", "orders"], {}, "needs `--repo <path>`"],
])("refuses %j", async (args, files, message) => {
  const box = sandbox();
  box.repo("api", { "src/a.ts": "" });
  const hub = box.repo("hub", files);
  expect(await hub.run("init", ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(hub.state()).toEqual(files);
});
