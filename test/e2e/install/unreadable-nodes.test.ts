import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";
import { installShop, node, pinUnchecked, SHOP_CODE, SHOP_TREE } from "../../support/trees.js";

const BLANK_FIRST = { "web/NODE.md": `\n${SHOP_TREE["web/NODE.md"]}` };

async function expectRefusal(project, ...args) {
  const before = project.state();
  const { exit, error } = await project.json(...args);
  expect(exit).toBe(2);
  expect(error.code).toBe("invalid-source");
  expect(project.state()).toEqual(before);
  return error.problems.map(({ file, line }) => `${file}:${line}`);
}

test("`add` names each file and line, and not the folders that it could not find", async () => {
  const box = sandbox();
  box.github("acme/shop", { "NODE.md": node({ owners: "[lead]", paths: "[“src”]" }), ...BLANK_FIRST });
  const project = box.repo("project", SHOP_CODE);
  expect(await expectRefusal(project, "add", "acme/shop")).toEqual(["shop:NODE.md:3", "shop:web/NODE.md:2"]);
});

test("`update`, and a `sync` that follows another ref, keep the commit that they had", async () => {
  const { source, project } = await installShop();
  source.commit(BLANK_FIRST);
  expect(await expectRefusal(project, "update")).toEqual(["shop:web/NODE.md:2"]);
  await project.ok("sync");
  project.write({ "contexts.yml": "sources:\n  shop: { url: acme/shop, ref: main }\n" });
  expect(await expectRefusal(project, "sync")).toEqual(["shop:web/NODE.md:2"]);
});

test("an inherited source and a folder are checked too", async () => {
  const box = sandbox();
  box.github("acme/shop", { ...SHOP_TREE, ...BLANK_FIRST });
  box.github("acme/team", { "contexts.yml": "sources:\n  shop: { url: acme/shop }\n" });
  const project = box.repo("project", SHOP_CODE);
  expect(await expectRefusal(project, "add", "acme/team")).toEqual(["shop:web/NODE.md:2"]);
  const folder = box.sub("near").write(SHOP_TREE);
  await project.ok("add", "../near");
  folder.write(BLANK_FIRST);
  expect(await expectRefusal(project, "sync")).toEqual(["near:web/NODE.md:2"]);
});

test("a lock that pins such a node already still installs and syncs", async () => {
  const { box, source, project } = await installShop();
  await pinUnchecked({ source, project }, { "notes.md": node({ owner: "[ada]" }) });
  const clone = box.clone(project, "clone");
  await clone.ok("install");
  expect(clone.read(".contexts/cache/shop/notes.md")).toContain("owner: [ada]");
});
