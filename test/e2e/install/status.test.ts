import { expect, test } from "vitest";
import { installedShop, transcript } from "../../support/shop-project.js";

async function statesOf(project, ...flags) {
  const { exit, entries, findings } = await project.json("status", ...flags);
  const wrong = entries.filter(({ state }) => state !== "ok").map(({ target, state }) => `${target} ${state}`);
  return { exit, states: [...new Set(wrong)], findings: findings.map(({ code }) => code) };
}

test("passes in a fresh clone with no store and no upstream, also after a comment is edited", async () => {
  const { box, project } = await installedShop();
  const clone = box.write({ github: null, store: null }).clone(project, "clone");
  clone.append("contexts.yml", "# A comment\n");
  expect(await transcript(box, "-C", "clone/src", "status")).toBe("exit 0\nNo drift in 3 targets");
});

test("names what happened to each file", async () => {
  const { project } = await installedShop();
  project.write({
    "CLAUDE.md": "# edited\n",
    "src/api/AGENTS.md": null,
    "src/api/GEMINI.md": { link: "gone" },
    "src/web": null,
  });
  expect(await transcript(project, "status")).toMatchInlineSnapshot(`
    "exit 5
    modified  AGENTS.md
    modified  CLAUDE.md
    modified  GEMINI.md
    missing   src/api/AGENTS.md
    broken    src/api/GEMINI.md
    drifted   src/web/AGENTS.md
    drifted   src/web/CLAUDE.md
    drifted   src/web/GEMINI.md
    hint: see edits with \`contexts diff\`, send them upstream with \`contexts propose\`,
          or set them aside with \`contexts install --force\`;
          \`contexts sync\` keeps text that was only added before or after ours
    hint: run \`contexts install --force\`, which also sets every edit aside
    hint: \`contexts sync\` follows a folder that was renamed, and drops one that is gone"
  `);
  expect(await transcript(project, "diff", "GEMINI.md")).toMatchInlineSnapshot(`
    "exit 0
    --- a/AGENTS.md
    +++ b/AGENTS.md
    @@ -1,1 +1,1 @@
    -# root
    +# edited"
  `);
  expect((await project.json("diff", "src")).diffs).toEqual([]);
  expect((await project.json("diff", "scr")).exit).toBe(2);
});

test("is outdated when the manifest, a local layer or a glob's folders move on", async () => {
  const { project } = await installedShop();
  project.write({ "own.md": "own\n" }).append("contexts.yml", "local:\n  packages/*: { context_source: own.md }\n");
  expect(await statesOf(project)).toMatchObject({ exit: 5, findings: ["outdated"] });
  await project.ok("sync");
  const outdated = { exit: 5, states: ["packages/a outdated", "packages/b outdated"], findings: ["outdated"] };
  expect(await statesOf(project.write({ "own.md": "newer\n" }))).toEqual(outdated);
  expect(await project.json("install")).toMatchObject({ exit: 4, error: { hint: "run `contexts sync`" } });
  expect(await statesOf(project.write({ "own.md": "own\n", "packages/c/index.ts": "" }))).toEqual(outdated);
  await project.ok("sync");
  expect(project.read("packages/c/AGENTS.md")).toBe("own\n");
  expect(await statesOf(project)).toEqual({ exit: 0, states: [], findings: [] });
});

test("--remote finds stale targets", async () => {
  const { project, platform } = await installedShop();
  platform.commit({ "web.md": "newer\n" });
  expect((await statesOf(project)).exit).toBe(0);
  expect(await statesOf(project, "--remote")).toEqual({ exit: 5, states: ["src/web stale"], findings: [] });
});

test("names an ignore rule that hides the rendered files, and a budget that is passed", async () => {
  const { project } = await installedShop();
  project.write({ ".gitignore": "dist\n.contexts\n" }).append("contexts.yml", "budget: 10\n");
  expect(await transcript(project, "status")).toMatchInlineSnapshot(`
    "exit 5
    error: an agent in \`src/api\` gets 13 bytes, over the budget of 10
    error: an agent in \`src/web\` gets 13 bytes, over the budget of 10
    hint: move detail into files that the text links to; \`contexts why <folder>\` lists the layers
    error: .gitignore:2: \`.contexts\` hides \`.contexts/\` from git, so other clones get no context
    hint: remove that line, or add \`!/.contexts/\` after it"
  `);
});

test("an absent cache is a note, and a wrong one a finding", async () => {
  const { box, project } = await installedShop();
  box.github("acme/tree", { "NODE.md": "# Tree\n", "a/NODE.md": "# A\n", "a/b/NODE.md": "# B\n" });
  await project.ok("add", "acme/tree");
  project.write({ ".contexts/cache/tree/a/b": null });
  expect(await statesOf(project)).toMatchObject({ exit: 5, findings: ["cache-wrong"] });
  project.write({ ".contexts/cache": null });
  expect(await statesOf(project)).toMatchObject({ exit: 0, findings: ["cache-absent"] });
});

test("a lost manifest gets the hint that `sync` would give", async () => {
  const { project } = await installedShop();
  project.write({ "contexts.yml": null });
  const [{ findings }, { error }] = [await project.json("status"), await project.json("sync")];
  expect(findings).toMatchObject([{ code: "outdated", hint: error.hint }]);
});
