import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { addMember, dropMember } from "../../../core/install/disk/json-edit.js";

const gap = fc.constantFrom("", " ", "\n", "\n\t", "\r\n  ", " /* a, b */ ", " // c, d\n", "\n\n");

test("dropping a member undoes adding it, however the file is laid out", () => {
  const layout = fc.tuple(fc.array(gap, { minLength: 8, maxLength: 8 }), fc.boolean(), fc.boolean());
  const keys = fc.constantFrom(["new"], ["list", 1], ["hooks", "Event", 0]);
  fc.assert(
    fc.property(layout, keys, ([g, inner, outer], at) => {
      const list = `[${g[2]}"x"${g[3]}${inner ? "," : ""}${g[4]}]`;
      const text = `${g[0]}{${g[1]}"list":${list}${g[5]}${outer ? "," : ""}${g[6]}}${g[7]}`;
      const added = addMember({ path: "a.json", text }, at, { a: [1] });
      const errors = [];
      const value = parse(added, errors, { allowTrailingComma: true });
      expect(errors).toEqual([]);
      expect(at.reduce((node, key) => node[key], value)).toEqual({ a: [1] });
      expect(dropMember({ path: "a.json", text: added }, at)).toBe(text);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
