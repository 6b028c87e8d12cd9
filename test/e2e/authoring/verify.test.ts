import { describe, expect, test } from "vitest";
import { writeTree } from "../../bench/tree-fixture.js";
import { sandbox } from "../../support/sandbox.js";

const node = (keys = "", body = "") => `---\ntitle: A node\n${keys && `${keys}\n`}---\n${body}\n`;
const ROOT = { "NODE.md": node("owners: [ada]") };
const MEMBER = "owners: [ada]\ntype: human\nrole: Lead\ndomains: [all]";
const mapping = (folder, file) => `mappings:\n  "${folder}":\n    context_source: ${file}\n`;
const brief = ({ findings }) => findings.map(({ severity, code, path, line }) => `${severity} ${code} ${path}:${line}`);
const findingsIn = async (files) => brief(await sandbox().repo("tree", files).json("verify"));

test("a sound tree is one line", async () => {
  const tree = sandbox().sub("tree");
  writeTree(tree.root, 300);
  expect(await tree.run("verify", "--strict")).toEqual({ code: 0, stdout: "Verified 300 nodes\n", stderr: "" });
});

test("a folder with nothing to verify does not pass", async () => {
  const result = await sandbox().repo("code", { "README.md": "# Code\n" }).json("verify");
  expect(result).toMatchObject({ exit: 2, error: { code: "invalid-source" } });
});

test("every problem is reported at once", async () => {
  const tree = sandbox().repo("tree", {
    "contexts.yml": `${mapping("../up", "a.md")}tags:\n  review:\n    mappings:\n      src:\n        context_source: gone.md\n`,
    "NODE.md": node("owners: [ada]\nsoft_links:\n  - /a.md\n  - /gone.md", "\n[a](a.md) and\n[b](b.md)"),
    "a.md": node("owners: [Ada Lovelace]\npaths: [../out]"),
    "wide.md": Buffer.from(`\ufeff${node()}`, "utf16le"),
    "open.md": "---\ntitle: Open\n\nText\n",
  });
  const result = await tree.json("verify");
  expect(result.exit).toBe(5);
  expect(brief(result)).toEqual([
    "error dead-soft-link NODE.md:6",
    "error dead-link NODE.md:10",
    "error unreadable-value a.md:3",
    "error invalid-path a.md:4",
    "error invalid-manifest contexts.yml:2",
    "error missing-file contexts.yml:8",
    "error unclosed-frontmatter open.md:1",
    "error unreadable-file wide.md:1",
  ]);
});

test.each([
  ["invalid-manifest", { "contexts.yml": "mappings: [\n" }],
  ["invalid-manifest", { "contexts.yml": mapping(".", "a.md"), "contexts.yaml": "", "a.md": "A" }],
  ["missing-file", { "contexts.yml": mapping(".", "A.md"), "a.md": "A" }],
  ["unreadable-file", { "contexts.yml": mapping(".", "a.md"), "a.md": Buffer.from("café", "latin1") }],
  ["unreadable-file", { "contexts.yml": mapping(".", "a.md"), "a.md": { link: "../outside.md" } }],
  ["unreadable-file", { "contexts.yml": Buffer.from(mapping(".", "a.md"), "utf16le"), "a.md": "A" }],
  ["unreadable-file", { ...ROOT, ".contextsignore": Buffer.from("drafts/", "utf16le") }],
  ["too-large", { ...ROOT, "huge.md": "x".repeat(5 << 20) }],
  ["invalid-path", { "NODE.md": node("owners: [ada]\npaths: [.git/hooks]") }],
  ["nothing-to-install", { "contexts.yml": 'version: "1"\n' }],
  ["nothing-to-install", { "contexts.yml": "tags:\n  review:\n    description: Reviews\n" }],
  ["nothing-to-install", { "contexts.yml": "tags: { r: { mappings: { .: { context_source: a.md } } } }", "a.md": "A" }],
  ["nothing-to-install", { "contexts.yml": "mappings: { .github: { context_source: a.md } }", "a.md": "A" }],
  ["nothing-to-install", { "api/NODE.md": node("owners: [ada]") }],
  ["misspelt-key", { "NODE.md": node("owner: [ada]") }],
  ["unreadable-value", { "NODE.md": node("owners: [ada]\npaths: [“api”]") }],
  ["unreadable-line", { "NODE.md": node("  owners: [ada]") }],
  ["clash", { "NODE.md": node("owners: [ada]\npaths: [api, API]") }],
])("what makes `add` fail is an error: %s (%#)", async (code, files) => {
  const world = sandbox();
  const { exit, findings } = await world.github("acme/tree", files).json("verify");
  expect({ exit, findings }).toMatchObject({
    exit: 5,
    findings: expect.arrayContaining([expect.objectContaining({ code, severity: "error" })]),
  });
  expect((await world.repo("app").run("add", "acme/tree", "--include-drifted")).code).toBe(2);
});

test("style is a warning, which only --strict fails on", async () => {
  const tree = sandbox().repo("tree", {
    "NODE.md": node("softlinks: [bare.md]"),
    "bare.md": "# Bare\n",
    "dialect.md": node("owners: [@ada]"),
    "untitled.md": "---\nowners: []\n---\n",
  });
  const result = await tree.json("verify");
  expect(result.exit).toBe(0);
  expect(brief(result)).toEqual([
    "warning no-owner NODE.md:1",
    "warning misspelt-key NODE.md:3",
    "warning no-frontmatter bare.md:1",
    "warning old-dialect dialect.md:3",
    "warning no-title untitled.md:1",
  ]);
  expect((await tree.run("verify", "--strict")).code).toBe(5);
});

test.each([
  ["CR alone", ROOT["NODE.md"].replaceAll("\n", "\r")],
  ["does not start the file", `\n${ROOT["NODE.md"]}`],
])("frontmatter that is read as text is an error that names the cause: %s", async (cause, text) => {
  const tree = sandbox().repo("tree", { ...ROOT, "a.md": text });
  expect(await tree.json("verify")).toMatchObject({ exit: 5, findings: [{ message: expect.stringContaining(cause) }] });
});

test("members are checked, and owners against them", async () => {
  expect(
    await findingsIn({
      ...ROOT,
      "api/NODE.md": node('owners: [ADA, adda, acme/team, "*"]'),
      "members/ada/NODE.md": node(MEMBER),
      "members/ada/notes.md": "Mine\n",
      "members/bot/NODE.md": node("type: robot"),
      "members/cy/notes.md": node(),
    }),
  ).toEqual([
    "warning unknown-owner api/NODE.md:3",
    "warning incomplete-member members/bot/NODE.md:1",
    "error invalid-member members/bot/NODE.md:3",
    "warning incomplete-member members/cy/notes.md:1",
  ]);
});

describe("links", () => {
  test("examples, mentions, URLs and files outside the tree are no findings", async () => {
    const body = [
      "[web](https://example.com/x.md) [top](#top) [api](api/) [space](my%20notes.md#part) ![logo](/logo.png)",
      "Ask @ada about @acme/package, and write `[text](path.md)`.",
      "```yaml\n---\nowners: [<github-username>]\nsoft_links: [/example.md]\n---\n[a](example.md)\n```",
    ].join("\n\n");
    const files = {
      "NODE.md": node("owners: [ada]\nsoft_links: [api, /my notes.md#part]", body),
      "api/NODE.md": node("owners: []\ndelegate_mention: bot"),
      "my notes.md": node(),
      "logo.png": "",
      "README.md": "[a](gone.md)",
      "AGENTS.md": "[a](gone.md)",
      "CLAUDE.md": { link: "AGENTS.md" },
      ".agents/skills/SKILL.md": "[a](gone.md)",
    };
    expect(await findingsIn(files)).toEqual([]);
  });

  test("those that open only in the source's own repo are warnings", async () => {
    expect(
      await findingsIn({
        "NODE.md": node("owners: [ada]", "[a](../src/a.ts)\n[b](images)\n[c](vendor/lib/README.md)\n@./gone.md"),
        "images/a.png": "",
        ".gitmodules": '[submodule "lib"]\n\tpath = vendor/lib\n',
      }),
    ).toEqual(
      [5, 6, 7].map((line) => `warning uninstalled-link NODE.md:${line}`).concat("warning dead-link NODE.md:8"),
    );
  });

  test("a mapped file may link to a file of the project", async () => {
    const files = { "contexts.yml": mapping(".", "root.md"), "root.md": "See\n[the code](src/index.ts)\n" };
    expect(await findingsIn(files)).toEqual(["warning dead-link root.md:2"]);
  });

  test("the hint names the cause", async () => {
    const tree = sandbox().repo("tree", {
      ...ROOT,
      "api/NODE.md": node("soft_links: [auth.md]", "[a](Auth.md)"),
      "api/auth.md": node(),
    });
    expect((await tree.json("verify")).findings.map(({ hint }) => hint)).toEqual([
      "soft links start at the tree's root: `/api/auth.md`",
      "it is spelled `api/auth.md`",
    ]);
  });
});

describe("size", () => {
  test("a chain is measured as `add` renders it", async () => {
    const world = sandbox();
    const tree = world.repo("tree", {
      "NODE.md": node("owners: [ada]\npaths: [.]", "é".repeat(10_000)),
      "api/NODE.md": node("", "[up](../NODE.md)"),
      "api/auth.md": node("paths: [packages/*]", "x".repeat(13_000)),
    });
    const app = world.repo("app", { "packages/a/index.js": "" });
    await app.ok("add", "../tree");
    const bytes = Buffer.byteLength(app.read("AGENTS.md") + app.read("packages/a/AGENTS.md")).toLocaleString("en");
    expect((await tree.json("verify")).findings).toMatchObject([
      {
        code: "over-budget",
        severity: "warning",
        path: "api/auth.md",
        message: expect.stringContaining(`${bytes} bytes`),
      },
    ]);
  });

  test("a chain that is too long under several tags is reported once", async () => {
    const tree = sandbox().repo("tree", {
      "contexts.yml": `budget: 100\n${mapping("src", "a.md")}tags:\n  review:\n    mappings:\n      .: { context_source: b.md }\n`,
      "a.md": "a".repeat(120),
      "b.md": "b",
    });
    expect((await tree.json("verify")).findings).toMatchObject([{ path: "a.md", code: "over-budget" }]);
  });

  test("the manifest's budget holds under every tag", async () => {
    const tree = sandbox().repo("tree", {
      "contexts.yml": `budget: 100\n${mapping(".", "a.md")}tags:\n  review:\n    mappings:\n      src: { context_source: b.md }\n`,
      "a.md": "a".repeat(60),
      "b.md": "b".repeat(60),
    });
    expect((await tree.json("verify")).findings).toMatchObject([
      { path: "b.md", message: "under the tag `review`, an agent in `src` gets 120 bytes, over the budget of 100" },
    ]);
  });

  test("a tag is checked in the folders below those that it maps, and against their spelling", async () => {
    const tag = (name, folder) => `  ${name}:\n    mappings:\n      "${folder}": { context_source: b.md }\n`;
    const tags = [tag("above", "src"), tag("apart", "lib"), tag("spelt", "SRC/deep")];
    const tree = sandbox().repo("tree", {
      "contexts.yml": `budget: 100\n${mapping("src/deep", "a.md")}tags:\n${tags.join("")}`,
      "a.md": "a".repeat(60),
      "b.md": "b".repeat(60),
    });
    expect((await tree.json("verify")).findings.map(({ message }) => message)).toEqual([
      expect.stringMatching(/^under the tag `above`, an agent in `src\/deep` gets 120 bytes/),
      ...Array(3).fill(expect.stringMatching(/^under the tag `spelt`, .* would be installed twice/)),
    ]);
  });

  test("a node that fits no chain is named", async () => {
    expect(await findingsIn({ ...ROOT, "a.md": node("", "x".repeat(40_000)) })).toEqual(["warning large-node a.md:1"]);
  });
});

describe("a tree in a folder of a larger repo", () => {
  const files = {
    "contexts.yml": "sources:\n  tree:\n    url: ./docs/tree\n",
    "CHANGELOG.md": "[a](gone.md)",
    "docs/tree/NODE.md": node("owners: [ada]\nsoft_links: [/api/NODE.md]"),
    "docs/tree/api/NODE.md": node(),
    "docs/tree/api/a, 100%.md": node("", "[a](50%25[x]{y}.md)"),
  };
  const deepIn = () => sandbox().repo("app", files).sub("docs/tree/api");

  test("is found from a subfolder", async () => {
    const result = await deepIn().json("verify");
    expect(result).toMatchObject({ root: "docs/tree", nodes: 3 });
    expect(brief(result)).toEqual(["error dead-link api/a, 100%.md:4"]);
  });

  test("is pointed to from the project", async () => {
    expect(await findingsIn(files)).toEqual(["note unchecked-tree contexts.yml:1"]);
  });

  test("annotates GitHub from the top of the repo", async () => {
    const { code, stdout } = await deepIn().run("verify", "--format", "github");
    expect(code).toBe(5);
    expect(stdout).toMatch(
      "::error file=docs/tree/api/a%2C 100%25.md,line=4,title=dead-link::the link `50%2525[x]{y}.md` leads to no file%0Ahint: ",
    );
  });

  test("gives SARIF from the top of the repo", async () => {
    const { version, runs } = JSON.parse((await deepIn().run("verify", "--format", "sarif")).stdout);
    const physicalLocation = { artifactLocation: { uri: "docs/tree/api/a%2C%20100%25.md" }, region: { startLine: 4 } };
    const message = { text: expect.stringContaining("`50%25\\[x\\]{{y}}.md`") };
    expect(version).toBe("2.1.0");
    expect(runs).toMatchObject([
      {
        tool: { driver: { rules: [{ id: "dead-link" }] } },
        results: [{ ruleId: "dead-link", level: "error", message, locations: [{ physicalLocation }] }],
      },
    ]);
  });
});

test("--format takes a known format, and not beside --json", async () => {
  const tree = sandbox().repo("tree", ROOT);
  expect((await tree.run("verify", "--format", "xml")).code).toBe(2);
  expect(await tree.json("verify", "--format", "sarif")).toMatchObject({ exit: 2, error: { code: "usage" } });
});
