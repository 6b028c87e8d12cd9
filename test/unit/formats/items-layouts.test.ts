import { describe, expect, test } from "vitest";
import { findRemotePlugins } from "../../../core/formats/items/read-items.js";
import { named, readItem, readSource, type SourceFiles, snapshotOf } from "../../support/read-items.js";

const MARKETPLACE = ".claude-plugin/marketplace.json";
const PLUGIN = ".claude-plugin/plugin.json";
const SERVERS = { mcpServers: { tracker: { command: "tracker" } } };
const HOOKS = { hooks: { Stop: [{ hooks: [{ type: "command", command: "make lint" }] }] } };
const marketplace = (...names: string[]) => ({ plugins: names.map((name) => ({ name, source: `./${name}` })) });

const LAYOUTS: Record<string, [SourceFiles, string[]]> = {
  "a single skill": [{ "SKILL.md": named("pdf"), "agents/helper.md": named("helper") }, ["skill:pdf"]],
  "skills by topic, without the repo's own": [
    {
      "office/pdf/SKILL.md": named("pdf"),
      "office/pdf/inner/SKILL.md": named("inner"),
      "template/SKILL.md": named("template"),
      "tests/broken/SKILL.md": "---\nname: x",
      ".claude/skills/release/SKILL.md": named("release"),
      "AGENTS.md": "For contributors.",
    },
    ["skill:pdf"],
  ],
  "skills in dot folders of `skills/`": [
    { "skills/.curated/pdf/SKILL.md": named("pdf"), "skills/_template/SKILL.md": named("new") },
    ["skill:pdf"],
  ],
  "a collection for Copilot, without the servers of its own developers": [
    {
      "package.json": {},
      "mcp.json": SERVERS,
      "agents/planner.agent.md": named("The Great Planner"),
      "agents/overview.md": "# About agents",
      "instructions/go.instructions.md": "Format it.",
      "prompts/fix.prompt.md": "Fix it.",
      "hooks/lint/hooks.json": HOOKS,
      "hooks/lint/words.json": { words: ["a"] },
    },
    ["command:fix", "hook:lint", "rule:go", "subagent:planner"],
  ],
  "a tool's own folder": [
    { "settings.json": { ...HOOKS, allowed: ["a"] }, "mcp.json": SERVERS, "commands/git/push.md": "Push." },
    ["command:git-push", "hook:acme", "mcp:tracker"],
  ],
  "a plugin, whose `commands` replace the usual ones and whose `skills` add to them": [
    {
      [PLUGIN]: { name: "kit", commands: "./new", skills: ["./more/"] },
      "commands/old.md": "Old.",
      "new/fresh.md": "Fresh.",
      "skills/a/SKILL.md": named("a"),
      "more/b/SKILL.md": named("b"),
      "prompts/data.md": "Data of a script.",
      ".mcp.json": SERVERS.mcpServers,
      "hooks/hooks.json": HOOKS,
    },
    ["command:fresh", "hook:kit", "mcp:tracker", "skill:a", "skill:b"],
  ],
  "marketplace entries that hold their hooks and servers": [
    {
      [MARKETPLACE]: {
        plugins: [
          { name: "a", source: "./", ...HOOKS },
          { name: "b", source: "./", ...HOOKS, ...SERVERS },
        ],
      },
    },
    ["hook:a", "hook:b", "mcp:tracker"],
  ],
  "a Gemini extension": [
    {
      "gemini-extension.json": { name: "kit", ...SERVERS },
      "GEMINI.md": "Be brief.",
      "commands/git/push.toml": 'prompt = "Push."',
      ".mcp.json": { mcpServers: { own: { command: "own" } } },
    },
    ["command:git-push", "mcp:tracker", "rule:kit"],
  ],
  "a plugin that is also an extension, with each item once": [
    {
      [PLUGIN]: { name: "kit" },
      "gemini-extension.json": { name: "kit" },
      "GEMINI.md": "@./skills/a/SKILL.md\n",
      "skills/a/SKILL.md": named("a"),
      "commands/push.md": "Push.",
      "commands/push.toml": 'prompt = "Push."',
    },
    ["command:push", "skill:a"],
  ],
  "an APM package": [
    {
      "apm.yml": "name: kit\ndependencies:\n  mcp:\n    - { name: tracker, registry: false, command: tracker }\n",
      ".apm/instructions/go.instructions.md": "Format it.",
      ".apm/prompts/fix.prompt.md": "Fix it.",
      ".apm/agents/planner.agent.md": named("planner"),
      ".apm/skills/pdf/SKILL.md": named("pdf"),
      "hooks/hooks.json": HOOKS,
    },
    ["command:fix", "hook:acme", "mcp:tracker", "rule:go", "skill:pdf", "subagent:planner"],
  ],
  "a repo with `.rulesync/`": [
    {
      ".rulesync/rules/go.md": "Format it.",
      ".rulesync/subagents/planner.md": named("planner"),
      ".rulesync/mcp.jsonc": SERVERS,
      ".rulesync/mcp.json": SERVERS,
    },
    ["mcp:tracker", "rule:go", "subagent:planner"],
  ],
  "a repo that offers `skills/` and is developed with rulesync": [
    { ".rulesync/rules/go.md": "Format it.", "skills/pdf/SKILL.md": named("pdf") },
    ["skill:pdf"],
  ],
  "`skills/` as a symlink": [
    { skills: { link: ".agents/skills" }, ".agents/skills/a/SKILL.md": named("a") },
    ["skill:a"],
  ],
  "a skill's folder as a symlink, once": [
    {
      "skills/a": { link: "../.store/a" },
      "skills/again": { link: "../.store/a" },
      "skills/up": { link: ".." },
      ".store/a/SKILL.md": named("a"),
      ".store/b/SKILL.md": named("b"),
    },
    ["skill:a"],
  ],
};

test.each(Object.entries(LAYOUTS))("reads %s", async (_title, [files, ids]) => {
  expect((await readSource(files)).ids).toEqual(ids);
});

test("a manifest's glob follows a symlink to a skill, and a tag's item replaces the root's", async () => {
  const files = {
    "s/a": { link: "../t/a" },
    "t/a/SKILL.md": named("a"),
    "s/b/SKILL.md": named("b"),
    "t/new/SKILL.md": named("b"),
  };
  const declared = [{ skill: ["s/*"] }, { skill: ["t/new"] }];
  expect((await readSource(files, { declared })).items.map(({ path }) => path).sort()).toEqual([
    "t/a/SKILL.md",
    "t/new/SKILL.md",
  ]);
  expect((await readSource(files, { declared, only: ["skill:b"] })).items).toMatchObject([{ path: "t/new/SKILL.md" }]);
});

test("an extension's context file always applies, with the files that it imports", async () => {
  const rule = await readItem("rule", {
    "gemini-extension.json": { name: "kit", contextFileName: "docs/KIT.md" },
    "docs/KIT.md": "First.\n@./more.md\nLast.\n",
    "docs/more.md": "More.\n@./KIT.md\n",
  });
  expect(rule).toMatchObject({ applies: "always", body: "First.\nMore.\nLast.\n" });
});

describe("what is left out is named", () => {
  const npm = { name: "packed", source: { source: "npm", package: "packed" } };

  test.each<[SourceFiles, string]>([
    [
      { [PLUGIN]: { name: "kit", lspServers: { go: {} } }, "output-styles/a.md": "", "bin/kit": "" },
      "`kit` comes without its LSP servers, its output styles, its programs in `bin/`",
    ],
    [{ "gemini-extension.json": { name: "kit", excludeTools: ["run_shell_command"] } }, "`excludeTools`"],
    [{ "gemini-extension.json": { name: "kit", settings: [{ envVar: "KIT_KEY" }] } }, "`KIT_KEY` from the environment"],
    [{ [MARKETPLACE]: { plugins: [npm] } }, "`packed` is left out: it is not in a git repo"],
    [{ [MARKETPLACE]: marketplace("gone") }, "there is no folder `gone`"],
    [{ "apm.yml": "dependencies:\n  apm: [./packages/a]\n" }, "`./packages/a` has to be added as a source"],
    [{ "apm.yml": "dependencies:\n  mcp: [io.example/tracker]\n" }, "`io.example/tracker` from a registry"],
    [{ "skills/a": { link: "../../elsewhere" } }, "`acme:skills/a` is a symlink"],
    [{ "settings.json": { ...HOOKS, permissions: {} } }, "without its `permissions`"],
  ])("%j", async (files, note) => {
    expect((await readSource(files)).notes).toEqual([expect.stringContaining(note)]);
  });

  test("also where only a server of the extension is selected", async () => {
    const files = { "gemini-extension.json": { name: "kit", excludeTools: ["delete"], ...SERVERS } };
    expect((await readSource(files, { only: ["mcp:tracker"] })).notes).toEqual([
      expect.stringContaining("`excludeTools`"),
    ]);
  });

  test("but not for a plugin that is not selected", async () => {
    const files = { [MARKETPLACE]: marketplace("a", "b"), "a/commands/x.md": "X.", "b/.lsp.json": {} };
    expect((await readSource(files, { only: ["plugin:a"] })).notes).toEqual([]);
  });

  test("and is an error where it is asked for", async () => {
    const snapshot = snapshotOf({ [MARKETPLACE]: { plugins: [npm] } });
    await expect(findRemotePlugins(snapshot, { source: "acme", only: ["plugin:packed"] })).rejects.toThrow(
      "cannot be pinned",
    );
  });
});

test("an APM package requires its dependencies", async () => {
  const apm = ["team/all/skills/pdf#v2", "team/style", { git: "https://example.com/x.git", path: "kit", ref: "main" }];
  expect(await findRemotePlugins(snapshotOf({ "apm.yml": { dependencies: { apm } } }), { source: "acme" })).toEqual([
    { name: "pdf", url: "team/all", path: "skills/pdf", ref: "v2" },
    { name: "style", url: "team/style" },
    { name: "kit", url: "https://example.com/x.git", path: "kit", ref: "main" },
  ]);
});

describe("selecting", () => {
  const files = {
    [MARKETPLACE]: marketplace("a", "b", "c"),
    "a/commands/review.md": "A.",
    "b/commands/review.md": "B.",
    "c/commands/a-review.md": "C.",
    "a/skills/pdf/SKILL.md": named("pdf"),
    "b/skills/other/SKILL.md": named("pdf"),
    "b/agents/one.md": named("helper"),
    "c/agents/two.md": named("helper"),
    "b/.mcp.json": SERVERS,
    "c/.mcp.json": SERVERS,
  };

  test("changes no item's name", async () => {
    const all = await readSource(files);
    expect(all.ids).toEqual([
      "command:a-review",
      "command:a-review-2",
      "command:b-review",
      "mcp:b-tracker",
      "mcp:c-tracker",
      "skill:b-pdf",
      "skill:pdf",
      "subagent:b-helper",
      "subagent:c-helper",
    ]);
    for (const item of all.items) {
      for (const entry of [item.kind, `${item.kind}:${item.name}`, `plugin:${item.plugins[0]}`]) {
        expect((await readSource(files, { only: [entry] })).items, entry).toContainEqual(item);
      }
    }
  });

  test("a plugin loads only its own files, and those that share a name with one", async () => {
    const { loaded } = await readSource(files, { only: ["plugin:a"] });
    expect(loaded).toEqual([MARKETPLACE, "a/commands/review.md", "a/skills/pdf/SKILL.md", "b/commands/review.md"]);
  });

  test.each([
    ["b/skills/x/SKILL.md", "---\nname: x\nlist:\n\t- a\n---\n", "b/skills/x/SKILL.md:4: not valid YAML: Tabs"],
    ["b/commands/x.toml", '\nprompt = "open', "b/commands/x.toml:2: not valid TOML"],
    ["b/.mcp.json", '{\n"mcpServers": {,}}', "b/.mcp.json:2: not valid JSON"],
    ["b/.mcp.json", '{"mcpServers": {\n"x": {}}}', "b/.mcp.json:2: the server `x` has neither"],
    ["b/hooks/hooks.json", '{"hooks": {\n"Stop": ["ls"]}}', "b/hooks/hooks.json:2: an entry of `Stop`"],
    [`b/${PLUGIN}`, "{", `b/${PLUGIN}:1: not valid JSON`],
  ])("a fault in %s stops only those who select it", async (path, text, message) => {
    const faulty = { ...files, [path]: text };
    expect((await readSource(faulty, { only: ["!plugin:b"] })).ids).toContain("skill:pdf");
    await expect(readSource(faulty, { only: ["plugin:b"] })).rejects.toThrow(`acme:${message}`);
  });
});
