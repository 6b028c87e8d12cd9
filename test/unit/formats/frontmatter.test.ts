import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { parseNodeText } from "../../../core/formats/tree/frontmatter.js";

const read = (lines) => parseNodeText(`---\n${lines}\n---\nBody\n`);
const codes = ({ notes }) => notes.map(({ code }) => code);
const OLD = ["old-dialect"];

describe("owners", () => {
  test.each([
    ["owners: [a, b]", ["a", "b"], []],
    ["owners: []", [], []],
    ["owners:", [], []],
    ["owners: ~", [], []],
    ["owners: [*]", ["*"], OLD],
    ['owners: ["*"]', ["*"], []],
    ["owners: [@a]", ["a"], OLD],
    ["owners: [\"@a\", 'org/team', a@b.com, app[bot]] # why", ["a", "org/team", "a@b.com", "app[bot]"], OLD],
    ["owners:\n- a # lead\n# none\n- 'b'", ["a", "b"], []],
    ["owners:\n\t- @a\n\t- b", ["a", "b"], OLD],
    ["owners:\n  - a\n   - b", ["a", "b"], OLD],
    ["owners: [\n  a, # lead\n  b,\n]", ["a", "b"], []],
    ["owners: alice", ["alice"], OLD],
    ["owners:\ta, b", ["a", "b"], OLD],
    ["owners: @a @b", ["a", "b"], OLD],
    ["Owners:[a]", ["a"], OLD],
    ["  title: x\n  owners: [a]", ["a"], []],
    ["title: x\nstray words\nowners: [a]", ["a"], ["unreadable-line"]],
    ["owners: [a]\nowners: [b]", ["b"], ["duplicate-key"]],
  ])("%j", (lines, owners, notes) => {
    const text = read(lines);
    expect(text.meta.owners).toEqual(owners);
    expect(codes(text)).toEqual(notes);
    expect(text.body).toBe("Body\n");
  });

  test.each(["[a", '["a]', "[a] b", "{a: b}", "\n  lead: a", "\n  - name: a", "Ada Lovelace", "[<you>]"])(
    "%j is unreadable, not empty",
    (value) => {
      const { meta, notes } = read(`owners: ${value}\ntitle: T`);
      expect(meta).toMatchObject({ owners: "unreadable", title: "T" });
      expect(notes).toMatchObject([{ code: "unreadable-value", line: 2 }]);
    },
  );
});

test.each([
  ["Auth: the plan", "Auth: the plan", OLD],
  ["2026", "2026", []],
  ["1.10 # why", "1.10", []],
  ["[Draft] C# notes", "[Draft] C# notes", OLD],
  ['"Fast" paths', '"Fast" paths', OLD],
  ['"null"', "null", []],
  [">-\n  one\n  two", "one two", []],
  ['"C:\\users\\x"', "C:\\users\\x", []],
  [">\n  one\n\ttwo", "one two", []],
  ['"open', undefined, ["unreadable-value"]],
])("title: %j", (value, title, notes) => {
  const text = read(`title: ${value}`);
  expect(text.meta.title).toEqual(title);
  expect(codes(text)).toEqual(notes);
});

test.each(["src/{a,b}/**, app/[id]", "[src/{a,b}/**, app/[id]]"])("paths: %s keeps its globs whole", (value) => {
  expect(read(`paths: ${value}`).meta.paths).toEqual(["src/{a,b}/**", "app/[id]"]);
});

test("places count in the text as given, with its BOM, CRLF and trailing spaces", () => {
  const text = "\ufeff--- \r\ntitle: Café\r\nowners:\r\n  - a\r\n\r\n---\t\r\n# Body\r\n";
  const { fields, meta, body, bodyOffset, bodyLine, notes } = parseNodeText(text);
  const { line, start, end } = fields.get("owners");
  expect(line).toBe(3);
  expect(text.slice(start, end)).toBe("owners:\r\n  - a");
  expect(meta.title).toBe("Café");
  expect(meta.owners).toEqual(["a"]);
  expect(notes).toEqual([]);
  expect(body).toBe("# Body\r\n");
  expect(text.slice(bodyOffset)).toBe("# Body\r\n");
  expect(bodyLine).toBe(7);
});

test.each([
  "# Title\n\n---\nowners: [a]\n---\n",
  "---\n\nProse between rules.\n\n---\n",
  "---\n# Heading\n---\n",
  "---\n\nNote: read this first.\n\n---\n",
  "---\n```yaml\nowners: [a]\n```\n---\n",
  "---\n\n# Example\n\n    title: x\n\n---\n",
  "---\n",
])("%j is all body", (text) => {
  expect(parseNodeText(text)).toMatchObject({ frontmatter: "absent", body: text, notes: [] });
});

test.each(["\n# Title\n\nProse\n\n---\nMore\n", "# Title\n- item\n", "Prose\n", "\nNote: a\n", ""])(
  "unclosed frontmatter keeps the body %j",
  (body) => {
    const text = parseNodeText(`---\nowners: [a]\n${body}`);
    expect(text.meta.owners).toEqual(["a"]);
    expect(text.body).toBe(body);
    expect(codes(text)).toEqual(["unclosed-frontmatter"]);
  },
);

test("valid YAML means what it means to the yaml package", () => {
  const parts = [..."aé  \n\t:#,-'\"\\[]{}@*|>".split(""), "word", "two words ", "2026", ": ", " #", "- "];
  const scalar = fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 14 }).map((list) => list.join(""));
  const words = scalar.filter((text) => text.trim() !== "");
  const document = fc.record({ title: words, other: fc.oneof(words, fc.array(words, { maxLength: 3 })), last: words });
  const style = fc.record({
    defaultStringType: fc.constantFrom("PLAIN", "QUOTE_DOUBLE", "QUOTE_SINGLE", "BLOCK_FOLDED", "BLOCK_LITERAL"),
    lineWidth: fc.constantFrom(0, 20),
    indentSeq: fc.boolean(),
    flow: fc.boolean(),
  });
  const agrees = (data, { flow, ...options }) => {
    const settings = { ...options, defaultKeyType: "PLAIN", minContentWidth: 0, doubleQuotedMinMultiLineLength: 10 };
    const flowList = (list) =>
      `other: ${stringify(list, { ...settings, collectionStyle: "flow" })
        .trimEnd()
        .replaceAll("\n", "\n  ")}\n`;
    const yaml = Object.entries(data)
      .map(([key, value]) => (flow && Array.isArray(value) ? flowList(value) : stringify({ [key]: value }, settings)))
      .join("");
    const text = parseNodeText(`---\n${yaml}---\n`);
    const values = [...text.fields].map(([key, { value }]) => [key, value.text ?? value.items]);
    expect({ yaml, ...Object.fromEntries(values) }).toEqual({ yaml, ...parse(yaml, { schema: "failsafe" }) });
    expect({ yaml, notes: text.notes }).toEqual({ yaml, notes: [] });
  };
  fc.assert(fc.property(document, style, agrees), { seed: 5, numRuns: 2000 });
});
