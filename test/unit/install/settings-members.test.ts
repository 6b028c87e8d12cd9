import { describe, expect, test } from "vitest";
import { canonicalJson, jsonItem, jsonKey } from "../../../core/install/disk/json-member.js";
import { tomlTable } from "../../../core/install/disk/toml-table.js";

describe("a JSON key", () => {
  const value = { command: "c", args: ["x"] };
  const content = '{"args":["x"],"command":"c"}';
  const region = jsonKey({ path: "a.json", keys: ["servers", "ours"] }, value);

  test("starts a file, keeps its keys' order there, and takes the file along when it goes", () => {
    const text = region.write("", content);
    expect(text).toBe(`${JSON.stringify({ servers: { ours: value } }, undefined, 2)}\n`);
    expect(region.read("")).toBeUndefined();
    expect(region.read(text)).toBe(content);
    expect(region.remove(text)).toBeUndefined();
  });

  test("reads the same whatever its layout", () => {
    expect(region.read('{"servers": {"ours": { "args": [ "x", ], // why\r\n "command": "c" }}}')).toBe(content);
  });

  test.each([
    ['{"servers": {"ours": 1, /* b */ "b": 2}}', '{"servers": {"ours": {"n":1}, /* b */ "b": 2}}'],
    ['{"servers": {\r\n\t"ours": [\r\n\t],\r\n}}', '{"servers": {\r\n\t"ours": {\r\n\t\t"n": 1\r\n\t},\r\n}}'],
  ])("is replaced where it stands in %j", (before, after) => {
    expect(region.write(before, '{"n":1}')).toBe(after);
  });

  test.each(["{}\n", " \n", '{"servers": {}}'])("is not removed from %j, which lacks it", (text) => {
    expect(region.remove(text)).toBe(text);
  });

  test.each(["{", '{"servers": []}', '{"servers": {"ours": 1, "ours": 2}}'])("cannot be found in %s", (text) => {
    expect(() => region.read(text)).toThrow(/^a\.json:1/);
  });
});

test("a JSON item is found by its value, or else by its mark, among the user's", () => {
  const value = { run: "our hook" };
  const region = jsonItem({ path: "a.json", keys: ["hooks"], blank: '{"version": 1}' }, value, "our hook");
  const [theirs, edited] = [{ run: "theirs" }, { run: "our hook -v" }];
  const file = (...hooks) => JSON.stringify({ hooks });
  expect([file(theirs), file(theirs, edited), file(edited, value)].map((text) => region.read(text))).toEqual([
    undefined,
    canonicalJson(edited),
    canonicalJson(value),
  ]);
  expect(region.remove(file(edited, value, theirs))).toBe(file(edited, theirs));
  const fresh = region.write("", canonicalJson(value));
  expect(JSON.parse(fresh)).toEqual({ version: 1, hooks: [value] });
  expect(region.remove(fresh)).toBeUndefined();
});

describe("a TOML table", () => {
  const region = tomlTable("a.toml", ["servers", "ours"], { begin: "# begin", end: "# end" });
  const content = "[servers.ours]\nn = 1\n";

  test("is added, replaced and removed with the file's line ends", () => {
    const before = 'model = "m"\r\n';
    const text = region.write(region.write(before, "[servers.ours]\n"), content);
    expect(text).toBe(`${before}# begin\r\n[servers.ours]\r\nn = 1\r\n# end\r\n`);
    expect(region.read(before)).toBeUndefined();
    expect(region.read(text)).toBe(content);
    expect(region.remove(text)).toEqual(before);
  });

  test.each([content, `# begin\n${content}# end\nm = 2\n`])(
    "is the user's with lines outside the block: %j",
    (text) => {
      expect(region.read(text)).toContain("n = 1");
      expect(region.read(text)).not.toBe(content);
      expect(() => region.write(text, content)).toThrow("has lines outside");
      expect(() => region.remove(text)).toThrow("has lines outside");
    },
  );

  test.each([
    ["servers = { a = 1 }\n", "cannot take another entry"],
    [`# begin\n${content}[mine]\n`, "has no matching `# end`"],
    ["= 1\n", "not valid TOML"],
  ])("is not written into %j", (text, message) => {
    expect(() => region.write(text, content)).toThrow(message);
  });
});
