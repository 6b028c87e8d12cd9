import fc from "fast-check";
import { expect, test } from "vitest";
import { generateCodeowners } from "../../../core/authoring/codeowners/generate.js";
import { broadestFirst, ownedPathsOfTree } from "../../../core/authoring/codeowners/owned-paths.js";
import { createRuleMatcher, parseRules } from "../../../core/formats/codeowners/rules.js";
import { buildTree } from "../../../core/formats/tree/build.js";
import { parseNodeText } from "../../../core/formats/tree/frontmatter.js";
import { ownersIn } from "../../support/codeowners-oracle.js";

const decide = (text, file) => createRuleMatcher(parseRules(text.split("\n")))(file)?.owners;

function generate(ownersByPath, text = "", prefix = ".") {
  const texts = Object.entries(ownersByPath).map(([path, owners]) => [
    path,
    parseNodeText(`---\nowners: ${JSON.stringify(owners)}\n---\n`),
  ]);
  const nodes = [...buildTree(new Map(texts)).nodes.values()];
  const holdings = broadestFirst(ownedPathsOfTree(nodes, prefix));
  return { nodes, ...generateCodeowners({ path: "CODEOWNERS", text }, prefix, holdings) };
}

test.each([
  ["*", ["a", "a/b/c"], []],
  ["/*", ["a"], ["a/b"]],
  ["*.js", ["a.js", "a/b.js"], ["a.JS", "a.jsx"]],
  ["docs/*", ["docs/a.md"], ["docs/a/b.md", "x/docs/a.md"]],
  ["apps/", ["apps/a", "x/apps/a/b"], ["apps", "x/apps"]],
  ["/build/logs/", ["build/logs/a/b"], ["x/build/logs/a"]],
  ["**/logs", ["logs/a", "a/b/logs/c/d", "logs"], ["blogs/a"]],
  ["/apps/github", ["apps/github", "apps/github/a"], ["apps/github2"]],
  ["a/**/b", ["a/b", "a/x/y/b/c"], ["x/a/b"]],
  ["a/**", ["a/b/c"], ["a"]],
  ["/my\\ docs/\\[id\\]/", ["my docs/[id]/a"], ["my docs/i/a"]],
  ["/?.md", ["é.md", "😀.md"], ["ab.md"]],
  ["[ab].md", [], ["a.md", "[ab].md"]],
  ["!a", [], ["a", "!a"]],
  ["\\#a", [], ["#a"]],
])("%s matches as on GitHub", (pattern, matched, others) => {
  expect([...matched, ...others].filter((file) => decide(`${pattern} @a`, file))).toEqual(matched);
});

test("the last valid line wins, and one without owners clears them", () => {
  const text = "* @a\n*.js\t@b x@example.com #note @c\r\n/open\n*.js not-an-owner";
  expect(["a", "a.js", "open/a.js"].map((file) => decide(text, file))).toEqual([["a"], ["b", "x@example.com"], []]);
});

test("patterns that make a backtracking matcher hang are answered", () => {
  expect(decide(`${"*a".repeat(200)}b @a`, "a".repeat(250))).toBeUndefined();
  expect(decide(`${"**/a/".repeat(30)}b @a`, `${"a/".repeat(60)}c`)).toBeUndefined();
});

test("a file of 3 MB is refused", () => {
  expect(() => generate({ "NODE.md": ["a"] }, `# ${"x".repeat(3_000_000)}\n`)).toThrow("3 MB");
});

const names = fc.constantFrom("a", "A", "docs", "my docs", "[id]", "c#", "x*", "xy", "é", "!b", "(g)", "q?");
const nodePath = fc
  .tuple(fc.array(names, { maxLength: 3 }), fc.oneof(fc.constant("NODE"), names))
  .map(([folders, name]) => [...folders, `${name}.md`].join("/"));
const owners = fc.subarray(["ann", "bob", "org/team", "x@example.com", "*"]).map((list) => list.slice(0, 2));
const handLine = fc.constantFrom(
  "* @old",
  "*.md @docs",
  "docs/ @docs",
  "/a/*",
  "/xy/ @ann",
  "# note",
  "",
  "/LICENSE @law",
  "**/NODE.md @n",
);

test("our matcher agrees with an independent one", () => {
  fc.assert(
    fc.property(fc.array(handLine), nodePath, (lines, file) => {
      const text = lines.join("\n");
      expect(decide(text, file)?.map((owner) => `@${owner}`)).toEqual(ownersIn(text, file));
    }),
    { seed: 3, numRuns: 500 },
  );
});

test("every node gets its effective owners, hand-written lines stay, and a second run changes nothing", () => {
  const trees = fc.dictionary(nodePath, owners, { maxKeys: 25 });
  fc.assert(
    fc.property(
      trees,
      owners,
      fc.array(handLine),
      fc.constantFrom(".", "docs/my tree"),
      (tree, root, lines, prefix) => {
        const all = { ...tree, "NODE.md": root };
        const byHand = lines.map((line) => `${line}\n`).join("");
        const { nodes, text } = generate(all, byHand, prefix);
        for (const node of nodes.filter((one) => one.owners.length > 0)) {
          const expected = node.owners.includes("*")
            ? []
            : node.owners.map((owner) => (owner.includes("@") ? owner : `@${owner}`));
          expect(ownersIn(text, prefix === "." ? node.path : `${prefix}/${node.path}`)).toEqual(expected.sort());
        }
        expect(text.replaceAll(/^# BEGIN[^]*?^# END.*\n/gm, "")).toBe(byHand);
        expect(generate(all, text, prefix).text).toBe(text);
      },
    ),
    { seed: 3, numRuns: 400 },
  );
});
