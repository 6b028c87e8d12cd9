import { expect, test } from "vitest";
import { parseDocument } from "yaml";
import { dialectEdits } from "../../../core/authoring/verify/dialects.js";
import { applyTextEdits } from "../../../core/authoring/verify/text-edit.js";

function repaired(keys, ending = "\n") {
  const text = `---\n${keys}\n---\nBody\n`.replaceAll("\n", ending);
  return applyTextEdits(text, dialectEdits(text));
}

test.each([
  ["owners: [@a, @acme/team]", "owners: [a, acme/team]"],
  ["owners: [*]", 'owners: ["*"]'],
  ["owners: @a @b # us", "owners: [a, b] # us"],
  ["owners: a, 007, no", 'owners: [a, "007", "no"]'],
  ["Owners:[a]", "owners: [a]"],
  ["owners:\n  - @a # lead\n  # away\n    - b", 'owners:\n  - "@a" # lead\n  # away\n  - b'],
  ["owners: # us\n\t- a\n\t- b", "owners: # us\n  - a\n  - b"],
  ["owners: [\n  @a,\n  @b\n]", "owners: [a, b]"],
  ['title: Auth: the "plan"', 'title: "Auth: the \\"plan\\""'],
  ["title: [Draft] C# notes", 'title: "[Draft] C# notes"'],
  ["paths: [**/api, src/{a,b}]", 'paths: ["**/api", "src/{a,b}"]'],
  ["decisionLocksCode: yes", "decisionLocksCode: true"],
  ["title: A\nreviewer: @a", 'title: A\nreviewer: "@a"'],
])("%j becomes valid YAML", (keys, expected) => {
  expect(parseDocument(expected).errors).toEqual([]);
  for (const ending of ["\n", "\r\n"]) {
    expect(repaired(keys, ending)).toBe(`---\n${expected}\n---\nBody\n`.replaceAll("\n", ending));
  }
});

test.each(["owners: Ada Lovelace", "owners: [@a", "owners: [\n  @a, # lead\n  @b # away\n]", "title: 2026"])(
  "%j is left as it is",
  (keys) => expect(repaired(keys)).toBe(`---\n${keys}\n---\nBody\n`),
);
