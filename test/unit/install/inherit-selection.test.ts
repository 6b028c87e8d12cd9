import { expect, test } from "vitest";
import { selectsItem } from "../../../core/formats/items/selection.js";
import { handDown, type Selection, unite } from "../../../core/install/resolve/inherit-selection.js";

const ITEMS = [
  { kind: "skill", name: "a", plugins: ["p"] },
  { kind: "skill", name: "b", plugins: [] },
  { kind: "hook", name: "h", plugins: ["p"] },
] as const;

const selected = (only: Selection) => ITEMS.flatMap((item) => (selectsItem(only, item) ? item.name : [])).join("");

test.each<[Selection, Selection, string]>([
  [undefined, undefined, "abh"],
  [["skill:a"], undefined, "a"],
  [undefined, ["skill"], "ab"],
  [["skill:a"], ["skill"], "a"],
  [["skill:a"], ["hook"], ""],
  [["skill:a"], ["skill:b"], "b"],
  [["plugin:p"], ["skill"], "a"],
  [["!skill:a"], ["!hook"], "b"],
])("a source asks for %j, of which %j is selected: %j", (asked, above, names) => {
  expect(selected(handDown(asked, above, { mappings: {}, tags: {} }))).toBe(names);
});

test.each<[Selection, Selection, string]>([
  [["skill:a"], ["hook"], "ah"],
  [["!skill:a"], ["skill:b"], "bh"],
  [["!skill:a"], ["skill"], "abh"],
  [["!skill:a"], ["!skill:b"], "abh"],
  [["!hook"], undefined, "abh"],
  [["!skill"], ["skill:a"], "ah"],
])("two chains with %j and %j give %j", (first, second, names) => {
  expect(selected(unite([first, second]))).toBe(names);
});
