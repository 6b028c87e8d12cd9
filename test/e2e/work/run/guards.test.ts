import fs from "node:fs";
import { expect, test } from "vitest";
import { ownedRepo, planned, worker } from "../../../support/runs.js";
import { start } from "../../../support/tasks.js";

const RESTRICTED = [
  ".github/workflows/ci.yml",
  ".gitlab-ci.yml",
  "docs/CODEOWNERS",
  ".lefthook.yml",
  "src/cart/.lintstagedrc.json",
  "context-manifest.json",
  "src/cart/.cursor/rules/a.mdc",
  "src/cart/.claude/commands/a.md",
  "src/search/deep/AGENTS.md",
  "src/cart/.windsurfrules",
];
const OURS = ["contexts.lock", "contexts.yml", "src/cart/AGENTS.md", ".claude/agents/contexts-ann.md"];
const allowing = (entries) => `agents:\n  ann: { allow: ${JSON.stringify(entries)} }\n`;
const filled = (paths) => Object.fromEntries(paths.map((path) => [path, "x\n"]));
const pathsOf = (list) => list.map(({ path }) => path).sort();

async function hook(home, file_path, ...flags) {
  const input = JSON.stringify({ cwd: home.root, tool_name: "Write", tool_input: { file_path } });
  const { stdout } = await home.runWith({ input }, "hook", "pre-tool-use", ...flags);
  return stdout && JSON.parse(stdout).hookSpecificOutput.permissionDecision;
}

test("neither ownership nor a catch-all opens a restricted file", async () => {
  const { home } = await ownedRepo(allowing(["**", "*.yml", ".*", "/.github/**", "/docs/"]));
  home.write(filled([...RESTRICTED, "src/cart/codeowners/parse.ts", ".github/FUNDING.yml"]));
  fs.symlinkSync("src/cart", home.path(".claude"));
  const { violations, approvals } = await home.json("check", "--agent", "ann", "--base", "HEAD");
  expect(pathsOf(violations)).toEqual([".claude", ...RESTRICTED].sort());
  expect(approvals).toEqual([]);
  expect(await hook(home, RESTRICTED[0], "--agent", "ann")).toBe("deny");
  expect(await hook(home, RESTRICTED[0])).toBe("");
  expect((await home.json("why", RESTRICTED[0])).writers).toEqual([]);
  expect((await home.json("contract", "ann")).contract.writeBoundary.withApproval).toBeUndefined();
});

test("an entry that names a restricted file opens it for approval, and never opens ours", async () => {
  const entries = [".github/workflows/*.yml", ...RESTRICTED.slice(1)];
  const { home } = await ownedRepo(allowing([...entries, ...OURS]));
  expect(await hook(home, RESTRICTED[0], "--agent", "ann")).toBe("ask");
  expect((await home.json("why", RESTRICTED[0])).writers).toMatchObject([{ agent: "ann", needsApproval: true }]);
  for (const path of OURS) expect((await home.json("why", path)).writers).toEqual([]);
  const { contract } = await home.json("contract", "ann");
  expect(contract.writeBoundary.withApproval).toEqual(entries);
  expect(contract.gates.at(-1)).toMatchObject({ verificationMethod: "approval", paths: entries });

  const work = await start(home, "ann");
  work.write(filled(RESTRICTED));
  const { exit, approvals } = await work.json("check", "--agent", "ann", "--base", "main");
  expect(exit).toBe(0);
  expect(pathsOf(approvals)).toEqual(RESTRICTED.toSorted());
  expect((await work.json("task", "complete")).needsHuman).toMatchObject([{ kind: "approval" }]);
  await work.ok("task", "complete", "--approve");
  expect(home.read(RESTRICTED[0])).toBe("x\n");
});

test("a gate's package script needs approval, and the code, tests and dependencies under it do not", async () => {
  const manifest = (line, more = {}) => JSON.stringify({ scripts: { test: line }, ...more });
  const { home } = await ownedRepo('agents:\n  ann: { checks: ["cd src/cart && npm test"] }\n', {
    "src/cart/package.json": manifest("sh check.sh"),
    "src/cart/check.sh": "node --test a.test.js\n",
    "src/cart/a.test.js": "",
  });
  const work = await start(home, "ann");
  work.write({ "src/cart/package.json": manifest("true"), "src/cart/check.sh": "" });
  const [{ details }] = (await work.json("task", "complete")).needsHuman;
  expect(details).toEqual(
    ["check.sh", "package.json"].map((name) => `\`src/cart/${name}\` is a script that the run's own commands start`),
  );
  work.git("checkout", ".");
  work.write({ "src/cart/package.json": manifest("sh check.sh", { version: "1.0.0" }), "src/cart/a.test.js": "1;\n" });
  await work.ok("task", "complete");
});

test.each([
  ["gives none", {}],
  ["has only findings that are refuted", { findings: [{ severity: "blocking", description: "Slow." }] }],
])("a reviewer has not passed without a verdict if it %s", async (_, more) => {
  const { home, agent } = await ownedRepo();
  await planned(home, "Change the cart.", () => ({
    workers: [worker("cart", ["cart"]), worker("review", ["cart"], ["cart"], "reviewer")],
    gates: [],
  }));
  agent.script({
    cart: { write: { "src/cart/a": "a" } },
    review: { result: { status: "done", ...more } },
    verifier: { result: { verdicts: [{ index: 0, real: false }] } },
  });
  const { exit, needsHuman } = await home.json("run", "job", "-y");
  expect(exit).toBe(5);
  expect(needsHuman).toMatchObject([{ kind: "malformed", worker: "review", reason: "the result has no `verdict`" }]);
});

test("a file behind a restricted link is restricted, and a document with a like name is not", async () => {
  const { home } = await ownedRepo(allowing(["**", "/lib/CLAUDE.md"]), {
    ".github": { link: "meta" },
    meta: { link: "src/cart/meta/" },
    ".claude": { link: "src/cart/tools" },
    "lib/CLAUDE.md": { link: "../src/cart/rules.md" },
    "src/cart/up": { link: "../.." },
  });
  const closed = ["docs/CONTEXT.md", "src/cart/meta/workflows/ci.yml", "src/cart/tools/settings.json"];
  const work = await start(home, "ann");
  work.write(filled([...closed, "src/cart/rules.md", "src/cart/meta/FUNDING.yml", "docs/context.md"]));
  const { violations, approvals } = await work.json("check", "--agent", "ann", "--base", "main");
  expect(pathsOf(violations)).toEqual(closed);
  expect(pathsOf(approvals)).toEqual(["src/cart/rules.md"]);
  expect(violations[1].reason).toContain("is linked as `.github/workflows/ci.yml`");
  expect((await work.json("task", "complete")).needsHuman[0].details).toHaveLength(closed.length);
});

test("the hook restricts the files behind a link as soon as the link is committed", async () => {
  const { home } = await ownedRepo("");
  const write = () => hook(home, "src/cart/tools/settings.json", "--agent", "ann");
  expect(await write()).toBe("");
  home.write({ ".claude": { link: "src/cart/tools" } });
  home.commit();
  expect(await write()).toBe("deny");
});
