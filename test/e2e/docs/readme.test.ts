/** Each shell block of the README is run from top to bottom, in a project that has what the examples name. */
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parseCall, wordsOf } from "../../support/command-table.js";
import { blocksOf, callsIn } from "../../support/manual.js";
import { REPO_ROOT, sandbox } from "../../support/sandbox.js";
import { node } from "../../support/trees.js";

/** These serve until they are stopped, or need a coding agent or GitHub. */
const ONLY_PARSED = /^(?:dashboard|mcp|inbox run|plan|approve|run|ship)$/;

const WALKS = blocksOf("README.md", "sh", "console").filter((block) => callsIn(block).length > 0);

function world() {
  const box = sandbox();
  fs.cpSync(path.join(REPO_ROOT, "fixtures/source"), box.path("github/acme/contexts.git"), { recursive: true });
  fs.cpSync(path.join(REPO_ROOT, "fixtures/project"), box.path("project"), { recursive: true });
  box.github("acme/contexts", {
    "NODE.md": node({ title: "Acme", owners: "[lead]" }, "How we work.\n"),
    "api/NODE.md": node({ title: "API", owners: "[alice]", paths: "[src/api]" }, "Version every route.\n"),
  });
  const skills = ["pdf", "docx"].map((name) => [
    `skills/${name}/SKILL.md`,
    `---\nname: ${name}\ndescription: A skill\n---\n`,
  ]);
  box.github("anthropics/skills", Object.fromEntries(skills));
  return { box, project: box.repo("project", { "tools/AGENTS.md": "# Tools\n\nKeep scripts short.\n" }) };
}

/** What the prose asks for before `publish`: an imported source, in a repo whose remote is `acme/context`. */
async function shareSource(box, project) {
  await project.ok("import", "--to", "../context");
  await project.ok("add", "../context");
  project.commit();
  box.git("init", "-q", "--bare", "github/acme/context.git");
  const source = box.repo("context");
  source.git("remote", "add", "origin", "https://github.com/acme/context.git");
  source.git("push", "-q", "-u", "origin", "main");
}

test("the README has a walk-through", () => {
  expect(WALKS.flatMap(callsIn).length).toBeGreaterThan(3);
});

test.each(WALKS)("$place works as written", async (block) => {
  const { box, project } = world();
  const calls = callsIn(block).map(wordsOf);
  const uses = (command) => calls.some(([word]) => word === command);
  if (uses("publish") && !uses("import")) await shareSource(box, project);
  if (!uses("add")) {
    await project.ok("add", "acme/contexts");
    project.commit();
  }
  for (const words of calls) {
    const name = await parseCall(words);
    if (ONLY_PARSED.test(name)) continue;
    if (name === "check") project.git("switch", "-qc", "work");
    if (name === "propose") project.append("src/api/AGENTS.md", "Log every refusal.\n");
    expect({ words, ...(await project.run(...words)) }).toEqual(expect.objectContaining({ code: 0 }));
  }
});
