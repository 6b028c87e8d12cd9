import { expect, test } from "vitest";
import { findWorkspaces, manifestsCoveredBy } from "../../../core/contracts/policy/lockfiles.js";

const workspacesOf = (files) => findWorkspaces(Object.keys(files), async (paths) => paths.map((path) => files[path]));

test.each([
  ["package-lock.json", "package.json", '{"packages": {"libs/a": {}, "node_modules/libs/ab": {}}}'],
  ["pnpm-lock.yaml", "package.json", "importers:\r\n  .:\r\n  libs/a:\r\n"],
  ["uv.lock", "pyproject.toml", 'source = { editable = "libs/a" }'],
  ["pixi.lock", "pyproject.toml", "- pypi: ./libs/a\n"],
  ["Gemfile.lock", "Gemfile", "PATH\n  remote: libs/a\n"],
])("`%s` covers only the members that it lists", async (lockfile, manifest, text) => {
  const files = { [`app/${lockfile}`]: text, [`app/libs/a/${manifest}`]: "", [`app/libs/ab/${manifest}`]: "" };
  expect(await workspacesOf(files)).toEqual({ [`app/${lockfile}`]: [`app/libs/a/${manifest}`] });
});

test("a nearer lockfile of the same manifest takes a member away, and one of another does not", async () => {
  const paths = ["yarn.lock", "a/package.json", "a/Cargo.lock", "b/package.json", "b/bun.lockb", "b/c/package.json"];
  expect(await workspacesOf(Object.fromEntries(paths.map((path) => [path, ""])))).toEqual({
    "yarn.lock": ["a/package.json"],
    "b/bun.lockb": ["b/c/package.json"],
  });
});

test("a Go module is covered by its own `go.sum` and by its workspace's, but not by another module's", async () => {
  const workspaces = await workspacesOf({ "go.sum": "", "go.work.sum": "", "a/go.mod": "", "a/go.sum": "" });
  expect(manifestsCoveredBy("a/go.sum", workspaces)).toEqual(["a/go.mod"]);
  expect(manifestsCoveredBy("go.sum", workspaces)).toEqual(["go.mod"]);
  expect(manifestsCoveredBy("go.work.sum", workspaces)).toContain("a/go.mod");
});

test.each(["contexts.lock", "constructor", "yarn.lock/a"])("`%s` covers nothing", (path) => {
  expect(manifestsCoveredBy(path, {})).toEqual([]);
});
