import { expect, test } from "vitest";
import { findAdditions } from "../../../core/install/place/additions.js";
import { chooseOutputs } from "../../../core/install/place/choose-outputs.js";

const NAMES = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];
const own = (more = {}) => ({ kind: "own", imports: [], ...more });

/** `folder` says what stands at each name; the others are free. Each output reads `path kind [to]`. */
function plan(folder, options = {}) {
  const nameStates = NAMES.map((name) => ({ kind: "free", name, path: name, file: name, ...folder[name] }));
  const outputs = chooseOutputs({ target: ".", mode: "symlink", nameStates, ...options });
  return outputs.map(({ path, kind, to }) => [path, kind, to ?? []].flat().join(" "));
}

test.each([
  ["nothing", {}, [".contexts.md file", ...NAMES.map((name) => `${name} link .contexts.md`)]],
  ["one own file", { "CLAUDE.md": own() }, ["CLAUDE.md block", "AGENTS.md link CLAUDE.md", "GEMINI.md link CLAUDE.md"]],
  [
    "two own files",
    { "AGENTS.md": own(), "CLAUDE.md": own() },
    ["AGENTS.md block", "CLAUDE.md block", "GEMINI.md link AGENTS.md"],
  ],
  [
    "a stub",
    { "AGENTS.md": own(), "CLAUDE.md": own({ imports: ["AGENTS.md"] }) },
    ["AGENTS.md block", "GEMINI.md link AGENTS.md"],
  ],
  [
    "an own link",
    { "AGENTS.md": own(), "CLAUDE.md": own({ file: "AGENTS.md" }) },
    ["AGENTS.md block", "GEMINI.md link AGENTS.md"],
  ],
  [
    "a stub for a file that is not there",
    { "CLAUDE.md": own({ imports: ["AGENTS.md"] }) },
    [".contexts.md file", "AGENTS.md link .contexts.md", "GEMINI.md link .contexts.md"],
  ],
  [
    "an import that Codex would not follow",
    { "AGENTS.md": own({ imports: ["CLAUDE.md"] }), "CLAUDE.md": own() },
    ["AGENTS.md block", "CLAUDE.md block", "GEMINI.md link CLAUDE.md"],
  ],
  [
    "files that only import each other",
    { "CLAUDE.md": own({ imports: ["GEMINI.md"] }), "GEMINI.md": own({ imports: ["CLAUDE.md"] }) },
    ["CLAUDE.md block", "GEMINI.md block", "AGENTS.md link CLAUDE.md"],
  ],
  [
    "a file that imports only a document",
    { "CLAUDE.md": own({ imports: ["docs/style.md"] }) },
    ["CLAUDE.md block", "AGENTS.md link CLAUDE.md", "GEMINI.md link CLAUDE.md"],
  ],
  [
    "an own link to a free name",
    { "CLAUDE.md": { kind: "alias" } },
    [".contexts.md file", "AGENTS.md link .contexts.md", "GEMINI.md link .contexts.md"],
  ],
])("a folder with %s", (_, folder, outputs) => {
  expect(plan(folder)).toEqual(outputs);
});

test("copy mode writes no link, and imports the own file where the tool can", () => {
  expect(plan({}, { mode: "copy" })).toEqual(NAMES.map((name) => `${name} file`));
  expect(plan({ "CLAUDE.md": own() }, { mode: "copy" })).toEqual([
    "CLAUDE.md block",
    "AGENTS.md file",
    "GEMINI.md import CLAUDE.md",
  ]);
});

test("where other names would be published, the first name holds the text", () => {
  expect(plan({}, { usesNamesOnly: true })).toEqual([
    "AGENTS.md file",
    "CLAUDE.md link AGENTS.md",
    "GEMINI.md link AGENTS.md",
  ]);
});

test.each([
  ["Rule.\nMine.\n", { before: "", after: "Mine.\n" }],
  ["Mine.\n\nRule.\n", { before: "Mine.\n\n", after: "" }],
  ["Rule.\r\n\r\nMine.\r\n", { before: "", after: "Mine.\r\n" }],
  ["Rule. And more.\n", undefined],
  ["No Rule.\n", undefined],
  ["Rule.\n\n\n", undefined],
  ["<<<<<<< ours\nRule.\n=======\nOther.\n>>>>>>> theirs\n", undefined],
])("the additions to our text in %j", (found, additions) => {
  expect(findAdditions(found, "Rule.\n")).toEqual(additions);
});
