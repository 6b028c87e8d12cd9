import { expect, test } from "vitest";
import { readTree } from "../../../core/formats/tree/read.js";
import { ancestorsOf } from "../../../core/formats/tree/tree.js";
import { memorySnapshot } from "../../support/memory-snapshot.js";

const node = (...lines) => `---\n${lines.join("\n")}\n---\n`;
const treeOf = (files) => readTree(memorySnapshot(files));
const column = (tree, key) => Object.fromEntries([...tree.nodes].map(([path, found]) => [path, found[key]]));

test("a source without a NODE.md that counts is no tree, and nothing is loaded", async () => {
  const files = { "a.md": "", ".contextsignore": "", ".x/NODE.md": "", "NODE.md": { link: "a.md" } };
  const snapshot = memorySnapshot(files);
  expect(await readTree(snapshot)).toBeUndefined();
  expect(snapshot.loaded.size).toBe(0);
});

test("only the tree's own markdown files are nodes", async () => {
  const others = [
    "README.md",
    "AGENTS.md",
    "a/CLAUDE.md",
    "a/.b.md",
    "a/node_modules/b.md",
    "raw-context/a.md",
    "a.txt",
  ];
  const tree = await treeOf({
    ...Object.fromEntries(
      [...others, "NODE.md", "a/README.md", "drafts/a.md", "Drafts/a.md"].map((path) => [path, ""]),
    ),
    "link.md": { link: "NODE.md" },
    ".contextsignore": "\ufeffdrafts/\r\n",
  });
  expect([...tree.nodes.keys()]).toEqual(["Drafts/a.md", "NODE.md", "a/README.md"]);
});

test("a root README with frontmatter is a leaf", async () => {
  const tree = await treeOf({ "NODE.md": "", "README.md": node("title: Hello") });
  expect(tree.nodes.get("NODE.md").children).toEqual(["README.md"]);
});

test("a node's owners replace, a leaf's add, and a folder may lack NODE.md", async () => {
  const tree = await treeOf({
    "NODE.md": node("owners: [Ada]"),
    "A.md": node("owners: [@ada, bo]"),
    "a/NODE.md": node("owners: [cy, CY]"),
    "a/b/c/NODE.md": node("owners: []"),
    "a/b/open.md": node("owners: [*]"),
    "a/broken.md": node("owners: [dee"),
  });
  expect(column(tree, "owners")).toEqual({
    "NODE.md": ["Ada"],
    "A.md": ["Ada", "bo"],
    "a/NODE.md": ["cy"],
    "a/b/c/NODE.md": ["cy"],
    "a/b/open.md": ["cy", "*"],
    "a/broken.md": ["cy"],
  });
  expect(tree.nodes.get("a/broken.md").ownersUnreadable).toBe(true);
  expect(tree.nodes.get("a/NODE.md").children).toEqual(["a/b/c/NODE.md", "a/b/open.md", "a/broken.md"]);
  expect(ancestorsOf(tree, "a/b/c/NODE.md").map(({ path }) => path)).toEqual(["NODE.md", "a/NODE.md"]);
});

test("a title comes from the frontmatter, the first heading or the name", async () => {
  const tree = await treeOf({
    "NODE.md": `${node("title: Root")}# Other`,
    "a.md": "```sh\n# comment\n```\n## Real C# ##\n",
    "b.md": "Underlined\r\n===\r\n",
    "c.md": "",
    "d/NODE.md": "",
  });
  expect(Object.values(column(tree, "title"))).toEqual(["Root", "Real C#", "Underlined", "c", "d"]);
});

test("soft links start at the root and name nodes that exist", async () => {
  const tree = await treeOf({
    "NODE.md": "",
    "a/NODE.md": node("soft_links: [/b/, b/NODE.md, b/c d.md#top, /, /gone.md, ../NODE.md, 'https://x/b', '#b']"),
    "b/NODE.md": "",
    "b/c d.md": "",
  });
  expect(tree.nodes.get("a/NODE.md").softLinks).toEqual(["b/NODE.md", "b/c d.md", "NODE.md"]);
});

test("members and their notes are marked, and nodes are plain JSON", async () => {
  const tree = await treeOf({
    "members/NODE.md": "",
    "members/ada/NODE.md": node("type: human", "role: Lead", "domains: [billing]", "decisionLocksCode: true"),
    "members/ada/memory.md": "",
  });
  const nodes = [...tree.nodes.values()];
  expect(nodes.map(({ member, personal, decisionLocksCode }) => [member, personal, decisionLocksCode])).toEqual([
    [undefined, undefined, false],
    [{ id: "ada", type: "human", role: "Lead", domains: ["billing"] }, undefined, true],
    [undefined, true, false],
  ]);
  expect(JSON.parse(JSON.stringify(nodes))).toStrictEqual(nodes);
});

test.each([
  ["UTF-16", Buffer.from("\ufeff# A", "utf16le")],
  ["UTF-16 without a BOM", Buffer.from("# A", "utf16le")],
  ["Latin-1", Buffer.from("café", "latin1")],
])("a node in %s is an error that names it", async (_, bytes) => {
  await expect(treeOf({ "NODE.md": "", "a.md": bytes })).rejects.toMatchObject({
    code: "invalid-source",
    message: "`a.md` is not UTF-8 text",
  });
});
