import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";

const node = (owner, paths, body) => `---\ntitle: ${owner}\nowners: [${owner}]\npaths: [${paths}]\n---\n\n${body}\n`;

const TREE = {
  "NODE.md": node("lead", ".", "See [web](web/NODE.md)."),
  "api/NODE.md": node("alice", "api", "Api rule. See [more](more.txt)."),
  "api/more.txt": { link: "../web/link.txt" },
  "web/NODE.md": node("bob", "web", "Web rule."),
  "web/link.txt": { link: "real.txt" },
  "web/real.txt": "Linked text.\n",
};
const CODE = { "api/a.ts": "", "web/w.ts": "" };

test("the commands of a source answer in a sparse checkout as in a full one", async () => {
  const world = sandbox();
  const origin = world.repo("origin", TREE);
  await origin.ok("codeowners");
  origin.commit();
  const tree = world.clone(origin, "tree");
  const commands = [
    ["verify"],
    ["tree"],
    ["audit"],
    ["codeowners", "--check"],
    ["review", "--base", "main"],
    ["publish", "major", "--dry-run"],
  ];
  const answers = () => Promise.all(commands.map((args) => tree.json(...args)));
  const full = await answers();
  expect(full.map(({ exit }) => exit)).toEqual(commands.map(() => 0));
  tree.git("sparse-checkout", "set", "--cone", "--sparse-index", "api");
  expect(tree.has("web")).toBe(false);
  expect(await answers()).toEqual(full);
});

test("a CODEOWNERS that a sparse checkout leaves out is not written over", async () => {
  const tree = sandbox().repo("tree", { ...TREE, ".github/CODEOWNERS": "/ci/ @ops\n" });
  tree.git("sparse-checkout", "set", "--cone", "api");
  expect((await tree.json("codeowners")).error.message).toContain("sparse checkout leaves it out");
  expect(tree.has(".github")).toBe(false);
  tree.git("sparse-checkout", "add", ".github");
  await tree.ok("codeowners");
  expect(tree.read(".github/CODEOWNERS")).toMatch(/\/web\/ @bob\n[^]*\/ci\/ @ops/);
});

test("a project's folders keep their lines when a sparse checkout leaves them out", async () => {
  const world = sandbox();
  world.github("acme/tree", TREE);
  const app = world.repo("app", CODE);
  await app.ok("add", "acme/tree");
  await app.ok("codeowners");
  app.commit();
  app.git("sparse-checkout", "set", "--cone", "api", ".contexts");
  expect((await app.json("codeowners", "--check")).exit).toBe(0);
});

test.each([
  ["a part of it", "tree/api", ["../repo/tree"]],
  ["all of its `--path`", "other", ["../repo", "--path", "tree"]],
])("a folder is installed whole when a sparse checkout leaves out %s", async (_, cone, source) => {
  const world = sandbox();
  const repo = world.repo(
    "repo",
    Object.fromEntries(Object.entries(TREE).map(([file, text]) => [`tree/${file}`, text])),
  );
  const [full, sparse] = ["full", "sparse"].map((name) => world.repo(name, CODE));
  await full.ok("add", ...source);
  repo.git("sparse-checkout", "set", "--cone", cone);
  await sparse.ok("add", ...source);
  expect(sparse.read("web/AGENTS.md")).toContain("Web rule.");
  expect(sparse.read("contexts.lock")).toBe(full.read("contexts.lock"));
});

test("a folder that is left out whole goes on being read, and `add` says why it cannot see one", async () => {
  const world = sandbox();
  const repo = world.repo("repo", { "tree/NODE.md": node("lead", ".", "Root rule.") });
  const app = world.repo("app", CODE);
  await app.ok("add", "../repo/tree");
  repo.git("sparse-checkout", "set", "--cone", "other");
  expect(await app.json("update")).toMatchObject({ exit: 0, changes: [] });
  expect((await world.repo("new").json("add", "../repo/tree")).error.hint).toContain("sparse checkout");
});

test("a file that was deleted by hand is gone, also in a sparse checkout", async () => {
  const tree = sandbox().repo("tree", TREE);
  tree.git("sparse-checkout", "set", "--cone", "api");
  const { nodes } = await tree.write({ "api/NODE.md": null }).json("tree");
  expect(nodes.map(({ path }) => path)).toEqual(["NODE.md", "web/NODE.md"]);
});

test("a tree whose root is left out is not taken for its subfolder", async () => {
  const tree = sandbox().repo("tree", TREE);
  tree.git("sparse-checkout", "set", "--no-cone", "/api/");
  expect((await tree.sub("api").json("verify")).error.message).toContain("`NODE.md` is in git");
});

test("`verify --fix` follows a rename to a file that is left out", async () => {
  const tree = sandbox().repo("tree", TREE);
  tree.git("mv", "web", "site");
  tree.commit();
  tree.git("sparse-checkout", "set", "--cone", "api");
  await tree.run("verify", "--fix", "-y");
  expect(tree.read("NODE.md")).toContain("[web](site/NODE.md)");
});

test("`import` makes the same tree of a sparse project", async () => {
  const world = sandbox();
  const app = world.repo("app", {
    ...CODE,
    ".github/CODEOWNERS": "* @lead\n/web/ @bob\n",
    ".cursor/rules/ts.mdc": "---\nglobs: web/**/*.ts\n---\nts text\n",
    "api/AGENTS.md": { link: "../web/AGENTS.md" },
    "web/AGENTS.md": "web text\n",
  });
  await app.ok("import", "--to", "../full/tree");
  app.git("sparse-checkout", "set", "--cone", "api");
  await app.ok("import", "--to", "../sparse/tree");
  expect(world.sub("sparse").state()).toEqual(world.sub("full").state());
});
