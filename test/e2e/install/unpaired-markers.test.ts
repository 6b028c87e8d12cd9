import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";

async function added(...flags) {
  const box = sandbox();
  box.github("acme/team", {
    "contexts.yml": 'version: "1"\nmappings:\n  ".": { context_source: ./root.md }\n',
    "root.md": "Shared.\n",
  });
  const project = box.repo("project", { "a.js": "" });
  await project.ok("add", "acme/team", ...flags);
  return project;
}

/** Puts the user's lines in the place of the end marker, and expects each command to stop and leave them. */
async function expectRefusal(project, file, marker, lines, commands) {
  const damaged = project.read(file).replace(`${marker}\n`, lines);
  project.write({ [file]: damaged });
  for (const command of commands) {
    const { code, stderr } = await project.run(...command);
    expect(code).toBe(5);
    expect(stderr).toContain(`has no matching \`${marker}\``);
    expect(project.read(file)).toBe(damaged);
  }
}

test.each(["notes.txt\n", "notes.txt\n# contexts: private files of web/\n/web/AGENTS.md\n# end of contexts\n"])(
  "a block of `info/exclude` that lacks its end takes none of %j",
  async (lines) => {
    const project = await added("--private");
    await expectRefusal(project, ".git/info/exclude", "# end of contexts", lines, [["sync"], ["reset", "-y"]]);
  },
);

test.each([
  ["git", ".git/hooks/pre-commit"],
  ["gemini", ".geminiignore"],
  ["codex", ".codex/config.toml"],
])("`setup %s` stops at a block that lacks its end", async (tool, file) => {
  const project = await added();
  await project.ok("setup", tool);
  await expectRefusal(project, file, "# <<< contexts setup <<<", "# mine\n", [
    ["setup", tool],
    ["setup", tool, "--remove"],
  ]);
});

test("a git hook's block that was indented is not added again", async () => {
  const project = await added();
  await project.ok("setup", "git");
  const hook = ".git/hooks/post-merge";
  const indented = project.read(hook).replaceAll(/\n(?=.)/g, "\n  ");
  const { findings } = await project.write({ [hook]: indented }).json("setup", "git");
  expect(project.read(hook)).toBe(indented);
  expect(findings[0].code).toBe("setup-kept");
});
