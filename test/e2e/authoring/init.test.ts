import { expect, test } from "vitest";
import { parse } from "yaml";
import { sandbox } from "../../support/sandbox.js";

const WORKFLOW = ".github/workflows/contexts.yml";
const block = (...lines) =>
  [
    "# App",
    "<!-- BEGIN FIRST-TREE-SOURCE-INTEGRATION -->",
    ...lines,
    "<!-- END FIRST-TREE-SOURCE-INTEGRATION -->",
    "",
  ].join("\r\n");

test.each([
  [["--owner", "@ann", "acme/core"], "", ["ann", "acme/core"]],
  [[], "[github]\nuser = ann\n[user]\nemail = a@example.com", ["ann"]],
  [[], "[user]\nemail = 12+bob@users.noreply.github.com", ["bob"]],
  [[], "[user]\nname = cy\nemail = cy@example.com", ["cy@example.com"]],
  [[], "[user]\nname = cy", ["*"]],
])("a new tree passes `verify --strict` (%j, %j)", async (args, gitconfig, owners) => {
  const tree = sandbox().write({ "home/.gitconfig": gitconfig }).sub("2026: our tree");
  expect(await tree.json("init", ...args)).toMatchObject({ exit: 0, owners });
  await tree.ok("verify", "--strict");
  await tree.ok("codeowners");
  expect(tree.has(".contexts")).toBe(false);
  expect((await tree.json("init", "--owner", "other")).changes).toEqual([]);
});

test("keeps the files that are there, and a dry run writes none", async () => {
  const repo = sandbox().repo("tree", { "NODE.md": "# Mine\n", [WORKFLOW]: "mine\n" });
  expect((await repo.json("init", "--dry-run")).changes).toMatchObject([{ path: "contexts.yml" }]);
  expect(repo.git("status", "--porcelain")).toBe("");
  await repo.ok("init", "-y");
  expect(repo.git("status", "--porcelain")).toBe("?? contexts.yml");
});

test("a tree in a subfolder gets its workflow at the top of the repo", async () => {
  const repo = sandbox().repo("app");
  await repo.ok("init", "docs/tree", "--install", "github:acme/cli#it's");
  const { steps } = parse(repo.read(".github/workflows/contexts-docs-tree.yml")).jobs.verify;
  expect(steps[2].env.SPEC).toBe("${{ vars.CONTEXTS_INSTALL || 'github:acme/cli#it''s' }}");
  expect(steps[3]["working-directory"]).toBe("docs/tree");
  expect(steps.at(-1)).toMatchObject({
    run: expect.stringContaining("contexts review"),
    "working-directory": "docs/tree",
  });
  await repo.sub("docs/tree").ok("verify", "--strict");
});

test.each([
  ["--owner", "Ada Lovelace"],
  ["--install", "git+https://token@example.com/cli.git"],
])("refuses %s %s", async (...args) => {
  const tree = sandbox().sub("tree");
  expect((await tree.run("init", ...args)).code).toBe(2);
  expect(tree.state()).toEqual({});
});

test.each([
  {
    "AGENTS.md": block(
      "FIRST-TREE-TREE-REPO-URL: `https://github.com/acme/tree.git`",
      "FIRST-TREE-ENTRYPOINT: `/repos/app`",
    ),
  },
  { "CLAUDE.md": block("FIRST-TREE-TREE-REPO-URL: pending publish", "FIRST-TREE-TREE-REPO-SLUG: acme/tree") },
  { ".first-tree/source.json": '\ufeff{"tree": {"remoteUrl": "https://github.com/acme/tree.git"}}' },
  { ".context-tree.json": '{"trees": [{"kind": "git", "repository": "acme/tree", "path": "eng", "ref": "main"}]}' },
  { ".context-tree.json": '{"trees": [{"kind": "directory", "path": "docs"}]}', "docs/NODE.md": "# Bound here\n" },
])("adds the tree that first-tree bound, and then leaves its pin alone (%#)", async (files) => {
  const world = sandbox();
  const tree = world.github("acme/tree", { "NODE.md": "# Bound root\n", "eng/NODE.md": "# Bound eng\n" });
  const app = world.repo("app", files);
  await app.sub("src").ok("init");
  expect(app.read("AGENTS.md")).toContain("# Bound");
  expect(app.has("NODE.md")).toBe(false);
  await app.ok("status");
  tree.commit({ "NODE.md": "# Newer\n", "eng/NODE.md": "# Newer\n" });
  expect(await app.json("init")).toMatchObject({ exit: 0, changes: [] });
});

test.each([{ ".context-tree.json": "{" }, { "AGENTS.md": block("FIRST-TREE-TREE-REPO-URL: pending publish") }])(
  "a binding that names no tree is an error (%#)",
  async (files) => {
    const { code, stderr } = await sandbox().repo("app", files).run("init");
    expect(code).toBe(2);
    expect(stderr).toContain(Object.keys(files)[0]);
  },
);
