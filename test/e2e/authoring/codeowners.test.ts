import { expect, test } from "vitest";
import { ownersIn } from "../../support/codeowners-oracle.js";
import { sandbox } from "../../support/sandbox.js";

const node = (owners, paths = "") => `---\ntitle: T\nowners: ${owners}\npaths: [${paths}]\n---\n# T\n`;
const TREE = {
  "NODE.md": node("[ann]"),
  "pay/NODE.md": node("[bob]"),
  "pay/tax.md": node("[cy]"),
  "open/NODE.md": node("[*]"),
};
const FILE = ".github/CODEOWNERS";
const ownersOf = (repo, files, at = FILE) => files.map((file) => ownersIn(repo.read(at), file)?.join(" "));
const codes = ({ findings }) => findings.map(({ code }) => code);

test("writes the file once, and checks it", async () => {
  const repo = sandbox().repo("tree", TREE);
  expect((await repo.json("codeowners", "--check")).exit).toBe(5);
  expect(await repo.json("codeowners", "--dry-run")).toMatchObject({ exit: 0, changes: [{ path: FILE }] });
  expect(repo.has(".github")).toBe(false);
  await repo.ok("codeowners", "-y");
  expect(ownersOf(repo, Object.keys(TREE))).toEqual(["@ann", "@bob", "@bob @cy", ""]);
  expect(repo.has(".contexts")).toBe(false);
  expect(await repo.json("codeowners")).toMatchObject({ exit: 0, changes: [] });
  repo.write({ [FILE]: `\ufeff${repo.read(FILE).replaceAll("\n", "\r\n")}` });
  expect((await repo.json("codeowners", "--check")).exit).toBe(0);
  repo.write({ "pay/NODE.md": node("[dee]") });
  expect((await repo.json("codeowners", "--check")).exit).toBe(5);
});

test.each(["CODEOWNERS", "docs/CODEOWNERS"])("hand-written lines in %s count for all but the nodes", async (at) => {
  const repo = sandbox().repo("tree", { ...TREE, [at]: "* @old\n/scripts/ @ops\n*.md @docs\n[x] @bad" });
  expect(codes(await repo.json("codeowners"))).toEqual(["overruled-line", "shadowed-line", "invalid-line"]);
  expect(ownersOf(repo, ["scripts/a.sh", "README.md", "pay/NODE.md", "pay/a.png"], at)).toEqual([
    "@ops",
    "@docs",
    "@bob",
    "@bob",
  ]);
  expect(repo.has(FILE)).toBe(false);
});

test("takes over first-tree's file, less what people added", async () => {
  const generated = ["/*", "/gone/"].map((pattern) => `${pattern.padEnd(50)} @old\n`).join("");
  const text = `# Auto-generated from Context Tree. Do not edit manually.\n\n${generated}/ci/ @ops\n`;
  const repo = sandbox().repo("tree", { ...TREE, [FILE]: text });
  expect(codes(await repo.json("codeowners"))).toEqual(["taken-over"]);
  expect(repo.read(FILE)).not.toMatch(/@old|Auto-generated/);
  expect(ownersOf(repo, ["ci/run"])).toEqual(["@ops"]);
});

test("trees in subfolders each keep a block", async () => {
  const repo = sandbox().repo("mono", { [FILE]: "* @all\n" });
  const trees = ["one", "t wo"].map((name) => repo.sub(name).write({ ...TREE, "contexts.yml": 'version: "1"\n' }));
  for (const tree of trees) await tree.ok("codeowners");
  for (const tree of trees) await tree.ok("codeowners", "--check");
  expect(ownersOf(repo, ["x.ts", "one/NODE.md", "t wo/pay/tax.md"])).toEqual(["@all", "@ann", "@bob @cy"]);
});

test.each([
  [{ "pay/NODE.md": node("[Ada Lovelace]") }, "cannot be read"],
  [{ "pay/NODE.md": node('["renovate[bot]"]') }, "does not take"],
  [{ [FILE]: "# BEGIN contexts codeowners\n/mine/ @me\n" }, "has no matching `# END contexts codeowners`"],
])("writes nothing where it would have to guess", async (files, message) => {
  const repo = sandbox().repo("tree", { ...TREE, ...files });
  const before = repo.state();
  const { code, stdout, stderr } = await repo.run("codeowners");
  expect(code).toBe(5);
  expect(stdout + stderr).toContain(message);
  expect(repo.state()).toEqual(before);
});

test("in a project it covers the governed code", async () => {
  const world = sandbox();
  world.github("acme/tree", {
    "NODE.md": node("[ann]", "."),
    "api/NODE.md": node("[bob]", "src/api"),
    "audit/NODE.md": node("[cy]", "src/api"),
    "db/NODE.md": node("[dee]", '"src/**/*.{sql,prisma}"'),
    "seed/NODE.md": node("[eve]", '"src/**/*.seed.sql"'),
    "shop/NODE.md": node("[fay]", '"app/[id]"'),
  });
  const app = world.repo("app", {
    "src/api/a.ts": "",
    "app/[id]/a.ts": "",
    [FILE]: "/app/ @web\n/src/api/keys.ts @sec\n",
  });
  await app.ok("add", "acme/tree");
  await app.ok("codeowners");
  const expected = {
    "a.ts": "@ann",
    "src/api/a.sql": "@bob @cy",
    "src/api/keys.ts": "@sec",
    "src/x/a.prisma": "@dee",
    "src/a.seed.sql": "@dee @eve",
    "app/[id]/a.ts": "@fay",
    "app/b.ts": "@web",
  };
  expect(ownersOf(app, Object.keys(expected))).toEqual(Object.values(expected));
  await world.clone(app.commit() && app, "fresh").ok("codeowners", "--check");
});

test("where no node governs code, says that there is nothing to write", async () => {
  const box = sandbox();
  box.github("acme/tree", { "NODE.md": "---\ntitle: Tree\nowners: [ada]\n---\nText\n" });
  const project = box.repo("project");
  await project.ok("add", "acme/tree");
  const { stdout } = await project.ok("codeowners");
  expect(stdout).toContain("there is no CODEOWNERS to write");
  expect(stdout.includes("up to date")).toBe(false);
  expect(project.has(".github")).toBe(false);
});
