import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { instructionBlock } from "../../../core/install/disk/instruction-block.js";

const region = instructionBlock("AGENTS.md", ["acme"]);
const textOf = (...lines) =>
  fc
    .array(fc.constantFrom("# Title", "Text.", "", "  ", "---", "$&", ...lines), { maxLength: 6 })
    .map((all) => all.join("\n"));
const MARKERS = [
  "<!-- contexts:end -->",
  "<!-- \\contexts:end -->",
  "<!-- contexts:begin -->",
  "<!-- prettier-ignore-end -->",
  "```",
];

test("any content reads back as it was written, and removing it gives the file back", () => {
  const own = textOf("```\n<!-- contexts:begin -->\n<!-- contexts:end -->\n```").map((text) => `${text}\n`);
  const property = fc.property(
    own,
    textOf(...MARKERS),
    fc.constantFrom("\n", "\r\n"),
    fc.constantFrom("", "\ufeff"),
    (lines, content, eol, bom) => {
      const file = bom + lines.replaceAll("\n", eol);
      const written = region.write(region.write(file, "Earlier.\n"), content);
      expect(region.read(written)).toBe(content);
      expect(region.remove(written)).toBe(file);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a new block goes after the frontmatter", () => {
  expect(region.write("---\ntitle: A\n---\n\n# Own\n", "Rule.\n")).toMatch(
    /^---\ntitle: A\n---\n\n<!-- contexts:begin[^]+ -->\n\n# Own\n$/,
  );
});

test.each([
  [
    "<!-- contexts:begin -->\nRule.\n\n# Own\n",
    "AGENTS.md:1: `<!-- contexts:begin -->` has no matching `<!-- contexts:end -->`",
  ],
  ["# Own\n<!-- contexts:end -->\n", "AGENTS.md:2: `<!-- contexts:end -->` has no matching"],
  ["<!-- contexts:begin (a) -->\n# Own\n<!-- contexts:begin (a) -->\n<!-- contexts:end -->\n", "is there twice"],
  [
    "<!-- contexts:begin -->\n<!-- contexts:end -->\n".repeat(2),
    "AGENTS.md:3: the `contexts:begin` line is there twice",
  ],
])("%j is damaged", (text, message) => {
  expect(() => region.read(text)).toThrow(message);
});

test("a code fence that a layer leaves open does not take in the own text", () => {
  const { children } = fromMarkdown(region.write("# Own\n", "```sh\nmake\n"));
  expect(children.at(-1)).toMatchObject({ type: "heading" });
});
