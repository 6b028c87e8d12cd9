import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { pathFault } from "../../../core/base/paths.js";
import { encodeDestination, resolveDestination } from "../../../core/formats/markdown/destination.js";
import { inlineText } from "../../../core/formats/markdown/inline.js";
import { findReferences } from "../../../core/formats/markdown/references.js";

const textOf = (parts) => fc.array(fc.constantFrom(...parts), { maxLength: 12 }).map((list) => list.join(""));

test.each([
  ["b.md", "docs/b.md", ""],
  ["../b.md#top", "b.md", "#top"],
  ["/x/y/?raw#a", "x/y", "?raw#a"],
  ["..", ".", ""],
  ["/", ".", ""],
  ["caf%C3%A9%20x%23.md", "docs/café x#.md", ""],
  ["100%.md", "docs/100%.md", ""],
  ["é 100%.md", "docs/é 100%.md", ""],
  ["日本%20100%.md", "docs/日本 100%.md", ""],
])("%s resolves to %s", (destination, path, suffix) => {
  expect(resolveDestination("docs/a.md", destination)).toEqual({ path, suffix });
});

test.each([
  "",
  "#a",
  "https://a.b/c",
  "mailto:a@b",
  "//host/a",
  "~",
  "~/a",
  "../../a",
  "/../a",
  "%2e%2e/..",
  "/.git/x",
])("%j is no path of the source", (destination) => {
  expect(resolveDestination("docs/a.md", destination)).toBeUndefined();
});

test("an encoded path stays readable, and a link to it leads back to it", () => {
  expect(encodeDestination("R&D/café (1).md")).toBe("R&D/café%20%281%29.md");
  const paths = textOf([..."aé /()%#?<>`:~&;[]\"'\u00a0".split(""), "amp", "20"]).filter((path) => !pathFault(path));
  const leadsBack = (path) => {
    const [link] = fromMarkdown(`[a](${encodeDestination(path)})`).children[0].children;
    expect(resolveDestination("a.md", link.url)).toEqual({ path, suffix: "" });
  };
  fc.assert(fc.property(paths, leadsBack), { seed: 3, numRuns: 1000 });
});

test.each([
  [" Auth:\r\n the\u001b plan ", "Auth: the plan"],
  ["[a](b) <i> \\", "\\[a\\](b) \\<i> \\\\"],
  ["`a]: b`", "\\`a\\]: b\\`"],
  ["Ask @org/team, or a@b.com", "Ask `@org/team`, or a@b.com"],
  ["Use `List<T>` and `@scope/pkg`", "Use `List<T>` and `@scope/pkg`"],
])("inlineText(%j)", (text, expected) => {
  expect(inlineText(text)).toBe(expected);
});

test("no title breaks out of a link's label or starts an import", () => {
  const titles = textOf([..."a []()<>`\\@!*\n.".split(""), "@~/x", " @x", "](y)", "<!--", "-->"]);
  const staysInside = (title) => {
    const line = `- [${inlineText(title)}](a.md): ${inlineText(title)}`;
    expect(findReferences(line).map(({ destination }) => destination)).toEqual(["a.md"]);
  };
  fc.assert(fc.property(titles, staysInside), { seed: 4, numRuns: 5000 });
});
