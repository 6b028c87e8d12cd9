import fs from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";

const root = (keys, body) => `---\ntitle: Root\nowners: [ada]\n${keys}\n---\n${body}\n`;
/** Long and distinct enough for git to tell one from another. */
const leaf = (name, body = "") => `---\ntitle: ${name}\n---\n${`All about ${name}.\n`.repeat(20)}${body}\n`;

test.each([
  ["committed", (tree) => tree.commit()],
  ["staged", (tree) => tree.git("add", "-A")],
  ["unknown to git", () => {}],
])("links follow a rename that is %s", async (_, record) => {
  const linking = (name, inLink) =>
    root(
      `soft_links:\n  # /old.md was first\n  - "/${name}.md#why"`,
      `[a](./${inLink}.md#why "Why") \`old.md\`\n\n[b]: /${inLink}.md`,
    );
  const repo = sandbox().repo("app", { "tree/NODE.md": linking("old", "old"), "tree/old.md": leaf("tax") });
  const tree = repo.sub("tree").write({ "old.md": null, "api/new name.md": leaf("tax") });
  record(tree);
  const index = repo.git("ls-files", "--stage");
  const before = tree.state();
  expect(await tree.json("verify", "--fix")).toMatchObject({ exit: 0, applied: true, findings: [] });
  expect(tree.state()).toEqual({ ...before, "NODE.md": linking("api/new name", "api/new%20name") });
  expect(repo.git("ls-files", "--stage")).toBe(index);
});

test("the links of a file that moved are aimed from its new folder", async () => {
  const tree = sandbox().repo("tree", {
    "NODE.md": root("soft_links: [tools]", "[tools](tools/)"),
    "tools/NODE.md": leaf("tools"),
    "tools/a.md": leaf("alpha", "[b](b.md) [tools](NODE.md)"),
    "tools/b.md": leaf("beta"),
  });
  tree.commit({ "tools/a.md": null, "tools/x/a.md": tree.read("tools/a.md") });
  tree.commit({ "tools/b.md": null, "tools/y/b.md": leaf("beta") });
  tree.git("mv", "tools", "kit");
  await tree.ok("verify", "--fix");
  expect(tree.read("kit/x/a.md")).toBe(leaf("alpha", "[b](../y/b.md) [tools](../NODE.md)"));
  expect(tree.read("NODE.md")).toBe(root("soft_links: [kit]", "[tools](kit/)"));
});

test("a name that was used again is not confused with its first bearer", async () => {
  const tree = sandbox().repo("tree", {
    "NODE.md": root("", "[a](a.md) [x](x.md)"),
    "a.md": leaf("alpha"),
    "x.md": leaf("chi"),
  });
  tree.commit({ "a.md": null, "b.md": leaf("alpha"), "x.md": null, "y.md": leaf("chi") });
  tree.commit({ "b.md": null, "c.md": leaf("alpha") });
  tree.commit({ "b.md": leaf("beta"), "x.md": leaf("other") });
  tree.commit({ "x.md": null });
  expect(await tree.json("verify", "--fix")).toMatchObject({ exit: 5, findings: [{ code: "dead-link" }] });
  expect(tree.read("NODE.md")).toBe(root("", "[a](c.md) [x](x.md)"));
});

test("a repair keeps the BOM, each line's ending and the mode; a dry run keeps everything", async () => {
  const saved = (owners, links, link) =>
    `\ufeff---\r\ntitle: Café\nowners: ${owners} # us\r\nsoft_links: ${links}\r\n---\r\n\r\né [a](${link})  \r\nEnd`;
  const tree = sandbox().repo("tree", { "NODE.md": saved("[@ada]", "/a.md", "a.md"), "a.md": leaf("alpha") });
  tree.git("mv", "a.md", "b.md");
  fs.chmodSync(tree.path("NODE.md"), 0o600);
  const before = tree.state();
  const dry = await tree.run("verify", "--fix", "--dry-run");
  expect(dry.code).toBe(5);
  expect(dry.stdout).toContain("Would fix NODE.md:7: `a.md` -> `b.md`");
  expect(tree.state()).toEqual(before);

  await tree.ok("verify", "--fix", "--strict", "-y");
  expect(tree.state()).toEqual({ ...before, "NODE.md": saved("[ada]", "[/b.md]", "b.md") });
  expect(fs.statSync(tree.path("NODE.md")).mode & 0o777).toBe(0o600);
  expect(await tree.json("verify", "--fix")).toMatchObject({ applied: false, fixes: [] });
});

test("dialects are repaired without git", async () => {
  const tree = sandbox().sub("tree").write({ "NODE.md": "---\ntitle: Auth: the plan\nowners: [*]\n---\n" });
  await tree.ok("verify", "--fix", "--strict");
  expect(tree.state()).toEqual({ "NODE.md": '---\ntitle: "Auth: the plan"\nowners: ["*"]\n---\n' });
});
