import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { ownedRepo } from "../../support/runs.js";
import { SHELL_COMMAND, sandbox } from "../../support/sandbox.js";
import { installedShop, mappings } from "../../support/shop-project.js";
import { hasScript } from "../../support/terminal.js";

/** The answer to a line: its kind, then the candidates. */
async function offered(folder, line) {
  const { code, stdout, stderr } = await folder.run("completion", "fish", `--line=contexts ${line}`);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return stdout.trimEnd().replaceAll(/\t.*/g, "").split("\n");
}

test("commands, actions, flags and choices come from the command table", async () => {
  const box = sandbox();
  expect(await offered(box, "")).toEqual(expect.arrayContaining(["add", "inbox"]));
  expect(await offered(box, "help store ")).toEqual(["words", "path", "verify", "prune"]);
  expect(await offered(box, "--json ls -")).toEqual(["words", "--global", "--json", "--verbose", "--cwd", "--help"]);
  expect(await offered(box, "store prune --")).toContain("--older-than");
  expect(await offered(box, "publish ")).toEqual(["words", "major", "minor", "patch"]);
  expect(await offered(box, "publish minor ")).toEqual(["words"]);
  expect(await offered(box, "tree --format=m")).toEqual(["words", "--format=text", "--format=mermaid"]);
  expect(await offered(box, "context a b ")).toEqual(["files"]);
  expect(await offered(box, "-C ")).toEqual(["folders"]);
  expect(await offered(box, "add x --target a ")).toEqual(["folders"]);
});

test("tags, sources and targets come from the project, also under `-C`, with the source gone", async () => {
  const { box, project } = await installedShop();
  box.write({ github: null, store: null });
  const before = project.state();
  expect(await offered(box, "-C shop update --tag ")).toEqual(["words", "default", "1.10", "review"]);
  expect(await offered(project, "remove ")).toEqual(["words", "platform", ".", "src/api", "src/web"]);
  expect(project.state()).toEqual(before);
});

test("agents, owners, runs, tasks and runners come from the project", async () => {
  const { home } = await ownedRepo();
  await home.ok("task", "start", "ann", "Add");
  expect(await offered(home, "check --agent ")).toContain("ann");
  expect(await offered(home, "tree --owner ")).toContain("ann");
  expect(await offered(home, "runs show ")).toEqual(["words", "ann-add"]);
  expect(await offered(home, "task drop ")).toEqual(["words", "ann-add"]);
  const box = sandbox().write({ "contexts.yml": "runners:\n  mine: { command: [x] }\n" });
  expect(await offered(box, "run x --runner ")).toEqual(["words", "claude", "codex", "gemini", "mine"]);
});

test.each(["nope ", "status --nope ", "update --tag ", "run x --runner ", "-C absent remove "])(
  "`%s` in a broken project offers nothing, and says nothing",
  async (line) => {
    const box = sandbox().write({ "contexts.lock": "{", "contexts.yml": "[" });
    expect(await offered(box, line)).toEqual(["words"]);
  },
);

const SHELLS = [
  ["bash", "bash --norc -i", 'eval "$(contexts completion bash)"'],
  ["zsh", "zsh -fi", 'autoload -U compinit; compinit -u -D; eval "$(contexts completion zsh)"'],
  ["fish", "fish --no-config -i", "contexts completion fish | source"],
].filter(([shell]) => hasScript && spawnSync(shell, ["--version"]).status === 0);

const ODD = "src/o d:$(touch x)'é\"*!b";

/** What is typed, and the arguments that the command then gets. */
const TYPED = [
  ["sto\tpru\t--old\t3", "store", "prune", "--older-than", "3"],
  ["update --tag rev\t", "update", "--tag", "review"],
  ["update --tag=rev\t", "update", "--tag=review"],
  ["remove src/o\t", "remove", ODD],
  ["remove src/o\\ d:\t", "remove", ODD],
  ["why not\t", "why", "notes 1.txt"],
  ["publish not\t", "publish", "not"],
];

/** Answers completions with the binary, and records any other call. */
const STAND_IN = `#!/bin/sh
[ "$1" = completion ] && exec ${SHELL_COMMAND} "$@"
(IFS='|'; printf '%s\\n' "$*") >> "$HOME/calls"
`;

describe.skipIf(SHELLS.length === 0)("in a shell", () => {
  test.each(SHELLS)("TAB completes in %s, and an odd name stays text", async (_, command, setUp) => {
    const box = sandbox();
    const tags = `tags:\n  review:\n${mappings({ ".": "a.md" }, "    ")}`;
    box.github("acme/odd", { "contexts.yml": mappings({ "src/*": "a.md" }) + tags, "a.md": "# a\n" });
    const project = box.repo("project", { [`${ODD}/index.ts`]: "", "notes 1.txt": "" });
    await project.ok("add", "acme/odd");
    fs.chmodSync(box.write({ "bin/contexts": STAND_IN }).path("bin/contexts"), 0o755);
    const PATH = [box.path("bin"), box.env.PATH].join(path.delimiter);
    const env = { ...box.env, PATH, TERM: "dumb", LANG: "C.UTF-8" };
    const child = spawn("script", ["-qec", command, "/dev/null"], { cwd: project.root, env, timeout: 60_000 });
    child.stdout.resume();
    child.stdin.write([setUp, ...TYPED.map(([keys]) => `contexts ${keys}`), "exit\n"].join("\n"));
    await new Promise((resolve) => child.on("close", resolve));
    expect(box.read("home/calls").trimEnd().split("\n")).toEqual(TYPED.map(([, ...args]) => args.join("|")));
    expect(project.has("x")).toBe(false);
  });
});
