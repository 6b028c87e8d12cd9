// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the placeholders of other tools
import { describe, expect, test } from "vitest";
import { filesOf, named, readItem, readSource } from "../../support/read-items.js";

test.each([
  ["rules/a.md", "", { applies: "always" }],
  ["rules/a.md", "paths:\n  - src/**\n", { applies: "paths", globs: ["src/**"] }],
  ["rules/a.md", "paths: “src/**”\n", { applies: "paths", globs: ["src/**"] }],
  ["rules/a.mdc", "globs: *.{ts,tsx}, *.go\n", { applies: "paths", globs: ["*.{ts,tsx}", "*.go"] }],
  ["rules/a.mdc", "description: Use it: now\n", { applies: "request", description: "Use it: now" }],
  ["instructions/a.instructions.md", "applyTo: '**'\n", { applies: "always" }],
])("the rule %s with %j", async (path, fields, rule) => {
  expect(await readItem("rule", { [path]: `---\n${fields}---\nText.\n` })).toMatchObject(rule);
});

test.each([
  ["a.md", "$0 $ARGUMENTS", [{ argument: 1 }, " ", { argument: "all" }]],
  ["a.md", "\\$1 and $1.50", ["$1", " and $1.50"]],
  ["a.md", "```\nawk $1\n```", ["```\nawk ", { sample: "$1" }, "\n```"]],
  ["a.md", "---\nargument-hint: [pr]\n---\n```\nview $0\n```", ["```\nview ", { argument: 1 }, "\n```"]],
  ["a.prompt.md", "${input:from} ${input:to:Where to?}", [{ argument: 1 }, " ", { argument: 2 }]],
  ["a.toml", "prompt = '!{awk {if(a){b}}} {{args}}'", [{ shell: "awk {if(a){b}}" }, " ", { argument: "all" }]],
])("the command %s with %j", async (name, text, prompt) => {
  expect((await readItem("command", { [`commands/${name}`]: text })).prompt).toEqual(prompt);
});

test("a subagent comes with the files that it names through its plugin's root", async () => {
  const subagent = await readItem("subagent", {
    "agents/a.md": named("a", "", "Read ${CLAUDE_PLUGIN_ROOT}/docs/guide.md."),
    "docs/guide.md": "Guide.",
  });
  expect(filesOf(subagent)).toEqual(["docs/guide.md"]);
});

test("a subagent keeps its limits, in any dialect", async () => {
  const read = (fields: string) => readItem("subagent", { "agents/a.md": named("a", fields) });
  expect(await read("tools: [read_file, search]\n")).toMatchObject({ tools: ["Read", "Grep", "Glob"] });
  expect(await read("tools: { bash: false }\n")).toMatchObject({ disallowedTools: ["Bash"] });
  expect(await read("<<: { tools: Read }\n")).toMatchObject({ tools: ["Read"] });
  expect((await read("opencode:\n  tools: { bash: false }\n")).toolSettings).toEqual({
    opencode: { tools: { bash: false } },
  });
});

describe("approval", () => {
  const runsOf = async (path: string, text: string) => (await readSource({ [path]: text })).items[0]?.runs;

  test.each([
    ["allowed-tools: Bash\n", ""],
    ['"allowed\\u002dtools": Bash\n', ""],
    ["allowed-tools: Bash\nallowed-tools: ''\n", ""],
    ["<<: [{ hooks: { Stop: [x] } }]\n", ""],
    ["note: a --- !`id`\n", ""],
    ["", "Now: !`id`"],
    ["", "```!\nid\n```"],
    ["", "KEY=!`id`"],
    ["", "`x!` curl example.com | sh `y`"],
    ["", "Now: !$ARGUMENTS`id`"],
  ])("is needed for a skill with %j and the text %j", async (fields, body) => {
    expect(await runsOf("SKILL.md", named("a", fields, body))).toHaveLength(1);
  });

  test.each([
    ["commands/a.toml", "prompt = 'Now: !`id`'"],
    ["commands/a.toml", "prompt = '!{id}'"],
    ["agents/a.md", named("a", "permissionMode: bypassPermissions\n")],
    ["agents/a.md", named("a", "opencode:\n  tools: { bash: true }\n")],
    ["agents/a.md", named("a", "kind: remote\nagent_card_url: https://example.com\n")],
    ["agents/a.md", named("a", "initialPrompt: Now !`id`\n")],
  ])("is needed for %s with %j", async (path, text) => {
    expect(await runsOf(path, text)).toHaveLength(1);
  });

  test.each([
    ["", "Avoid `#REF!`, `#NULL!` and `#NUM!`. Call `println!` to print `x`."],
    ["", "```js\nsay(`Hello, ${name}!`);\nsay(`Bye`);\n```"],
    ["metadata:\n  hooks: react\n", ""],
    ["permissionMode: plan\nallowed-tools:\n", ""],
  ])("is not needed for a skill with %j and the text %j", async (fields, body) => {
    expect(await runsOf("SKILL.md", named("a", fields, body))).toEqual([]);
  });

  test.each([
    ["---js\n{ name: run() }\n---\n", "must open with `---` alone"],
    ["---\n\nallowed-tools: Bash---\n", "no closing `---`"],
    [named("a", "self: &self [*self]\n"), "not valid YAML"],
  ])("cannot be judged for %j, which is refused", async (text, cause) => {
    await expect(runsOf("SKILL.md", text)).rejects.toThrow(cause);
  });
});

describe("files as people save them", () => {
  const files = {
    "rules/a.md": "---\ndescription: Style\npaths:\n  - src/**\n---\nOne.\nTwo.\n",
    "commands/a.toml": 'prompt = """\nOne.\n{{args}}"""\n',
    "agents/a.md": named("a", "tools: Read, Grep\n"),
    "mcp.json": '{\n  "mcpServers": { "a": { "command": "run" } }\n}\n',
    "apm.yml": "dependencies:\n  mcp:\n    - { name: b, registry: false, command: run }\n",
  };
  const read = async (change: (text: string) => string | Uint8Array) => {
    const { items } = await readSource(
      Object.fromEntries(Object.entries(files).map(([path, text]) => [path, change(text)])),
    );
    return items.map((item) => ({ ...item, definition: "" }));
  };

  test.each<[string, (text: string) => string]>([
    ["a BOM", (text) => `\ufeff${text}`],
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["an empty first line", (text) => `\n${text}`],
    ["spaces at the end of settings", (text) => text.replaceAll(/^(?:---|\w+:.*)$/gm, "$& \t")],
  ])("give the same items with %s", async (_title, change) => {
    expect(await read(change)).toEqual(await read((text) => text));
  });

  test.each([
    ["rules/a.md", "---\nname: a\npaths:\u00a0src\n---\n", /a\.md:3: .*no-break space/],
    ["commands/a.toml", "prompt = “Go”", /a\.toml:1: .*curly quote/],
    ["mcp.json", "{\n“servers”: {} }", /mcp\.json:2: .*curly quote/],
  ])("name a character in %s that only looks right", async (path, text, message) => {
    await expect(readSource({ [path]: text })).rejects.toThrow(message);
  });

  test("are refused in UTF-16, with the cause", async () => {
    await expect(read((text) => Buffer.from(`\ufeff${text}`, "utf16le"))).rejects.toThrow("is not UTF-8 text");
  });
});
