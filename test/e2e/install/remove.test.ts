import { expect, test } from "vitest";
import { installedShop, lockOf, targetsOf } from "../../support/shop-project.js";

test("a source leaves by any spelling of its URL, and the other stays", async () => {
  const { project, security } = await installedShop();
  security();
  await project.ok("add", "acme/security");
  expect((await project.json("remove", "securty")).error.hint).toBe("did you mean `security`?");
  await project.ok("rm", "https://github.com/acme/security");
  expect(project.git("status", "--porcelain")).toBe("");
});

test("removing a target keeps those of other tags and of folders yet to come", async () => {
  const { project } = await installedShop();
  await project.sub("src").ok("remove", "web");
  project.write({ "mobile/index.ts": "" });
  await project.ok("update", "--tag", "review");
  expect(targetsOf(project)).toEqual([".", "docs", "mobile", "src/api"]);
  expect(project.has("src/web/AGENTS.md")).toBe(false);
});

test("a glob is spelt out only when one of its folders goes", async () => {
  const { project, security } = await installedShop();
  security();
  await project.ok("add", "acme/security");
  await project.ok("remove", ".");
  expect(lockOf(project).sources.security.request.targets).toEqual(["ios", "packages/*"]);
  await project.ok("remove", "packages/a");
  expect(lockOf(project).sources.security.request.targets).toEqual(["ios", "packages/b"]);
});

test("a source stays for as long as `local` uses it somewhere", async () => {
  const { project } = await installedShop("--target", ".");
  project.append(
    "contexts.yml",
    "local:\n  docs: { context_source: platform:docs.md }\n  src: { context_source: platform:api.md }\n",
  );
  await project.ok("sync");
  await project.ok("remove", ".", "docs");
  expect(targetsOf(project)).toEqual(["src"]);
  await project.ok("remove", "src");
  expect(project.read("contexts.yml")).toBe('version: "1"\n');
});
