import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { editManifest } from "../../../core/formats/manifest/edit.js";

const STYLED = `# Head
version: 1   # aligned
description: >
    Folded text
    on two lines

sources:
    # Ours
    base:
        url:   'acme/base'    # why
        targets:
        - ./   # root
        - src/api
        tag: review # until Friday

    extra: { url: acme/extra, targets: [ 'a',  b ] }

link_as: [ AGENTS.md,  CLAUDE.md ]
# Tail
`;

const edit = (text, path, value) => editManifest(text, [{ keys: path.split(" "), value }]);

test.each([
  ["sources base url", "acme/new", "'acme/base'", "acme/new"],
  ["sources base tag", "1.10", "tag: review", 'tag: "1.10"'],
  ["sources base tag", undefined, "tag: review ", ""],
  [
    "sources base tag",
    { docs: "review" },
    "tag: review # until Friday",
    "# until Friday\n        tag:\n            docs: review",
  ],
  ["sources base ref", "main", "Friday\n", "Friday\n        ref: main\n"],
  ["sources base targets", ["docs", "."], "- src/api", "- docs"],
  ["sources extra targets", ["a", "no", "x,y"], "[ 'a',  b ]", `[ 'a', "no", "x,y" ]`],
  ["sources extra ref", "v1", " b ] }", " b ], ref: v1 }"],
  ["sources extra", undefined, /^ +extra.*\n/m, ""],
  ["sources new url", "acme/new", " b ] }\n", " b ] }\n    new:\n        url: acme/new\n"],
  ["mode", "copy", "# Tail", "mode: copy\n# Tail"],
  ["link_as", ["CLAUDE.md", "AGENTS.md"], "", ""],
  ["local docs", undefined, "", ""],
])("setting %s to %j touches nothing else", (path, value, from, to) => {
  expect(edit(STYLED, path, value)).toBe(STYLED.replace(from, to));
});

test.each([
  ["", 'version: "1"\nsources:\n  a:\n    url: x\n'],
  ["# Mine", '# Mine\nversion: "1"\nsources:\n  a:\n    url: x\n'],
  ["---\n", '---\nversion: "1"\nsources:\n  a:\n    url: x\n'],
  ["sources: # none yet\nmode: copy", "# none yet\nsources:\n  a:\n    url: x\nmode: copy\n"],
  ["sources: {}\n", "sources:\n  a:\n    url: x\n"],
  ["name: |\n  a\n\n# End\n", "name: |\n  a\nsources:\n  a:\n    url: x\n\n# End\n"],
  ['{ "version": "1" }\n', '{ "version": "1", sources: {a: {url: x}} }\n'],
])("adds a first source to %j", (text, edited) => {
  expect(edit(text, "sources a url", "x")).toBe(edited);
});

test("finds a folder's key however it is spelt", () => {
  const text = "local:\n  ./docs/:\n    context_source: a.md\n";
  expect(edit(text, "local docs context_source", ["./a.md", "./b.md"])).toBe(text.replace("a.md", "[a.md, ./b.md]"));
});

test("edits beside an alias, and refuses an edit that would change one", () => {
  const text = "sources:\n  a: &base\n    url: x\n  b:\n    <<: *base\n    path: p\n";
  expect(edit(text, "sources b url", "z")).toBe(`${text}    url: z\n`);
  expect(() => edit(text, "sources a url", "y")).toThrow("without changing other values");
  expect(() => edit(text, "sources a", undefined)).toThrow("without changing other values");
});

test("any text is read back as it was set", () => {
  const text = fc.string({ minLength: 1 });
  const paths = fc.constantFrom("base url", "base tag", "base ref", "extra url", "extra ref", "new url");
  const property = fc.property(paths, fc.oneof(text, fc.array(text, { minLength: 1, maxLength: 1 })), (path, value) => {
    const [name, key] = path.split(" ");
    expect(parse(edit(STYLED, `sources ${path}`, value)).sources[name][key]).toEqual(value);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
