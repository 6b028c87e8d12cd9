import fs from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";
import { crawl, node, SHOP_CODE, SHOP_TREE } from "../../support/trees.js";

async function installed(tree = SHOP_TREE, code = SHOP_CODE, ...flags) {
  const box = sandbox();
  const source = box.github("acme/shop", tree);
  const project = box.repo("project", code);
  await project.ok("add", "acme/shop", ...flags);
  return { box, source, project };
}

const layersOf = async (project) =>
  Object.fromEntries(
    (await project.json("list")).entries.map(({ target, layers }) => [target, layers.map(({ path }) => path)]),
  );

test("nodes reach folders through `paths:`, after the ancestors that no enclosing target carries", async () => {
  const { project } = await installed();
  expect(await layersOf(project)).toEqual({
    "src/pay": ["NODE.md", "payments/NODE.md"],
    "src/pay/ledger": ["payments/ledger/NODE.md"],
    "src/web": ["NODE.md", "web/NODE.md"],
  });
});

test("a tree that places nothing installs its root node at the root, and governs nothing", async () => {
  const { project } = await installed({
    "NODE.md": node({ owners: "[lead]" }, "# Top"),
    "a/NODE.md": "# No frontmatter\n",
  });
  expect(project.read("AGENTS.md")).toBe(
    "# Top\n\nOwners: `@lead`\n\nOpen when the task needs it:\n\n- [No frontmatter](.contexts/files/shop/a/NODE.md)\n",
  );
  expect((await project.json("tree")).nodes.flatMap(({ governs }) => governs)).toEqual([]);
});

test("nodes reach folders through mappings, tags and the project's `local`", async () => {
  const { project } = await installed({
    "NODE.md": "# Top\n",
    "a/NODE.md": "# A\n",
    "a/review.md": "# Review A\n",
    "b/NODE.md": "# B\n",
    "contexts.yml":
      "mappings:\n  src/pay: { context_source: a/NODE.md }\ntags:\n  review:\n    mappings:\n      src/pay: { context_source: a/review.md }\n",
  });
  project.append("contexts.yml", "local:\n  src/web: { context_source: shop:b/NODE.md }\n");
  await project.ok("update", "--tag", "review");
  expect(await layersOf(project)).toEqual({
    "src/pay": ["NODE.md", "a/NODE.md", "a/review.md"],
    "src/web": ["NODE.md", "b/NODE.md"],
  });
});

test.each([[[]], [["--copy"]]])("every link opens from where the agent stands %j", async (flags) => {
  const { box, project } = await installed(SHOP_TREE, SHOP_CODE, ...flags);
  const entries = ["src/pay/AGENTS.md", "src/pay/ledger/CLAUDE.md", "src/web/GEMINI.md"];
  const { reached, dead } = crawl(project, entries);
  expect(dead).toEqual([]);
  expect(reached).toContain(".contexts/files/shop/payments/the flow.svg");

  project.commit();
  const clone = box.clone(project, "clone");
  expect(crawl(clone, entries).dead.filter((link) => !link.startsWith(".contexts/"))).toEqual([]);
  expect(await clone.json("status")).toMatchObject({ exit: 0, findings: [{ code: "cache-absent", severity: "note" }] });
  await clone.ok("install");
  expect(crawl(clone, entries)).toEqual({ reached, dead: [] });
  expect(clone.git("status", "--porcelain")).toBe("");
});

test("nothing under `.contexts/` is executable, or has a name that an agent loads", async () => {
  const box = sandbox();
  const source = box.github("acme/shop", {
    "NODE.md": "[a](AGENTS.md) [b](.claude/rules/x.md) [c](run.sh) [d](_AGENTS.md)\n",
    "AGENTS.md": "for the tree's own agents\n",
    "_AGENTS.md": "another file\n",
    ".claude/rules/x.md": "rule\n",
    "run.sh": "exit\n",
  });
  fs.chmodSync(source.path("run.sh"), 0o755);
  source.commit();
  const project = box.repo("project");
  await project.ok("add", "acme/shop");
  expect(Object.keys(project.state(".contexts")).filter((file) => /\/(?:AGENTS\.md|\.claude)/.test(file))).toEqual([]);
  expect(project.read(".contexts/files/shop/_AGENTS.md")).toBe("for the tree's own agents\n");
  expect(project.read(".contexts/files/shop/__AGENTS.md")).toBe("another file\n");
  expect(fs.statSync(project.path(".contexts/files/shop/run.sh")).mode & 0o111).toBe(0);
  expect(fs.statSync(project.path(".contexts/cache/shop/NODE.md")).mode & 0o222).toBe(0);
});

test("a mention or an owner that is also a folder's name stays as it is", async () => {
  const root = node({ owners: "[@lead, @payments]" }, "# Top\n\nAsk @payments first.");
  const { project } = await installed({ "NODE.md": root, "payments/NODE.md": "# Payments\n" });
  expect(project.read("AGENTS.md")).toContain("Ask @payments first.");
  expect(project.read(".contexts/cache/shop/NODE.md")).toBe(root);
});

test("a node saved by a Windows editor gives the same words", async () => {
  const saved = Object.entries(SHOP_TREE).map(([file, text]) => [
    file,
    file.endsWith(".md") ? `\ufeff${text.replaceAll("\n", "\r\n")}` : text,
  ]);
  const [clean, windows] = await Promise.all([installed(), installed(Object.fromEntries(saved))]);
  expect(windows.project.read("src/pay/AGENTS.md").replaceAll("\r\n", "\n")).toBe(
    clean.project.read("src/pay/AGENTS.md"),
  );
});

test("`paths:` cannot leave the project", async () => {
  const box = sandbox();
  box.github("acme/shop", { "NODE.md": node({ paths: "[../outside, .git/hooks]" }) });
  const { exit, error } = await box.repo("project").json("add", "acme/shop", "--include-drifted");
  expect(exit).toBe(2);
  expect(error.message).toBe(
    "shop:NODE.md:2: `../outside` leaves its folder through `..`\nshop:NODE.md:2: `.git/hooks` reaches into `.git`",
  );
});

test("a change to a cached node alone is an update", async () => {
  const { source, project } = await installed({
    ...SHOP_TREE,
    "web/deep/far/NODE.md": "# Far\n",
    "web/deep/NODE.md": "# Deep\n",
  });
  source.commit({ "web/deep/far/NODE.md": "# Far\n\nNew words.\n" });
  expect((await project.run("update", "--check")).code).toBe(5);
  await project.ok("update");
  expect(project.read(".contexts/cache/shop/web/deep/far/NODE.md")).toContain("New words.");
});

test("a tree inside the project is linked in place, and `status` sees it move on", async () => {
  const tree = Object.entries(SHOP_TREE).map(([file, text]) => [`context/${file}`, text]);
  const project = sandbox().repo("project", { ...SHOP_CODE, ...Object.fromEntries(tree) });
  await project.ok("add", "./context");
  expect(project.read("src/pay/AGENTS.md")).toContain("[refunds](../../context/payments/refunds.md)");
  project.write({ "context/security/secrets.md": "Rotate weekly.\n" });
  expect(await project.json("status")).toMatchObject({ exit: 5, findings: [{ code: "outdated" }] });
  await project.ok("sync");
  expect((await project.run("status")).code).toBe(0);
});

test("a chain past 32,768 bytes is a warning, and with a `budget` a failure of `status`", async () => {
  const long = "A rule that takes room.\n".repeat(700);
  const box = sandbox();
  const source = box.github("acme/shop", {
    "NODE.md": node({ paths: "[.]" }, long),
    "a/NODE.md": node({ paths: "[src/pay]" }, long),
  });
  const project = box.repo("project", SHOP_CODE);
  const warning = { code: "over-budget", severity: "warning", path: "src/pay" };
  expect(await project.json("add", "acme/shop")).toMatchObject({ exit: 0, findings: [warning] });
  source.commit({ "a/NODE.md": node({ paths: "[src/pay]" }, `${long}More.`) });
  expect(await project.json("update")).toMatchObject({ exit: 0, findings: [warning] });
  expect((await project.run("status")).code).toBe(0);

  const manifest = project.read("contexts.yml");
  const chain = Buffer.byteLength(project.read("AGENTS.md") + project.read("src/pay/AGENTS.md"));
  project.write({ "contexts.yml": `${manifest}budget: ${chain}\n` });
  expect((await project.run("status")).code).toBe(0);
  project.write({ "contexts.yml": `${manifest}budget: ${chain - 1}\n` });
  expect(await project.json("status")).toMatchObject({ exit: 5, findings: [{ ...warning, severity: "error" }] });
});
