import { expect, test } from "vitest";
import { transcript } from "../../support/shop-project.js";
import { changesNothing } from "../../support/team-project.js";
import { company, headings, requires } from "../../support/versioned-sources.js";

test("`update --check` shows current, wanted and latest, and fails only for what `update` would change", async () => {
  const { project, release } = company();
  release("company", "1.0.0");
  release("team", "1.0.0", requires({ company: "^1.0.0" }));
  release("edge", "1.0.0");
  await project.ok("add", "acme/team#^1.0.0");
  await project.ok("add", "acme/edge");
  expect(await transcript(project, "update", "--check")).toBe("exit 0\nUp to date");

  release("company", "2.0.0");
  release("company", "3.0.0-rc.1");
  const { exit, versions } = await project.json("update", "--check");
  expect(exit).toBe(0);
  expect(versions[0]).toEqual({ source: "company", current: "v1.0.0", wanted: "v1.0.0", latest: "v2.0.0" });

  release("team", "1.1.0", requires({ company: "^1.0.0" }));
  release("team", "2.0.0", requires({ company: "^2.0.0" }));
  await changesNothing(project, 5, "update", "--check");
  expect(await transcript(project, "update", "--check")).toMatchInlineSnapshot(`
    "exit 5
    SOURCE   CURRENT  WANTED   LATEST
    company  v1.0.0   v1.0.0   v2.0.0
    team     v1.0.0   v1.1.0   v2.0.0
    edge     <commit>  <commit>  <commit>
      changed  .  +1 -1
    Updates are available: read them with \`contexts diff --remote\`
    Newer versions lie outside the ranges: \`contexts update --latest\` widens those in the manifest"
  `);
  await project.ok("update", "--latest");
  expect(headings(project)).toEqual(["company 2.0.0 .", "team 2.0.0 .", "edge 1.0.0 ."]);
});

test("`update --latest` edits the named sources alone, and keeps how each is written", async () => {
  const { project, release } = company();
  for (const name of ["a", "b", "c"]) for (const version of ["1.0.0", "2.1.0", "3.0.0-rc.1"]) release(name, version);
  const manifest = (a, b) =>
    `sources:\n  a:\n    url: acme/a\n    version: ${a} # why\n  b: { url: acme/b, ref: ${b} }\n  c: { url: acme/c, version: ^1.0.0 }\n`;
  await project.write({ "contexts.yml": manifest("~1.0.0", "v1.0.0") }).ok("sync");
  await changesNothing(project, 0, "update", "--latest", "--dry-run");
  await changesNothing(project, 2, "update", "a", "--latest", "--ref", "main");
  await project.ok("update", "a", "b", "--latest");
  expect(project.read("contexts.yml")).toBe(manifest("~2.1.0", "v2.1.0"));
  expect(headings(project)).toEqual(["a 2.1.0 .", "b 2.1.0 .", "c 1.0.0 ."]);
  await project.ok("status");
});

test("`update` names a release outside the range, in one repo and in many", async () => {
  const { project, release } = company();
  release("team", "0.1.0");
  await project.ok("add", "acme/team#^0.1.0");
  expect((await project.json("update")).findings).toEqual([]);
  release("team", "0.2.0");
  for (const flags of [[], ["-r"], ["-r", "--check"]]) {
    const { stdout, stderr } = await project.ok("update", ...flags);
    expect(stdout + stderr).toContain("`team` has `v0.2.0`, but the manifest asks for `^0.1.0`");
  }
  expect((await project.json("update", "--tag", "new")).error.hint).toContain("`contexts update` first");
  expect((await project.json("update", "--latest")).findings).toEqual([]);
});
