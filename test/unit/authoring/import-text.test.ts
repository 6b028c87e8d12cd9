import { expect, test } from "vitest";
import { withoutImportsOf } from "../../../core/authoring/import/links.js";
import { withoutRepeats } from "../../../core/authoring/import/repeats.js";
import { isStub } from "../../../core/authoring/import/stub.js";

test.each([
  ["@AGENTS.md", true],
  ["../AGENTS.md", true],
  ["# Shop\n\n<!-- keep short -->\nSee [AGENTS.md](./AGENTS.md) for all instructions.", true],
  ["This file provides guidance to Claude Code (claude.ai/code).\n\nSee @AGENTS.md", true],
  ["Read AGENTS.md and never push.", false],
  ["Do not read AGENTS.md", false],
  ["@AGENTS.md\n\n请用中文", false],
  ["@AGENTS.md\n@docs/style.md", false],
  ["Read the documentation.", false],
])("%j is a stub: %s", (text, expected) => {
  expect(isStub(text)).toBe(expected);
});

test("only live imports of the joined files are ended", () => {
  const text = "@AGENTS.md\nObey @../api/AGENTS.md first.\n\n```\n@AGENTS.md\n```\n@docs/AGENTS.md\n@./AGENTS.md";
  expect(withoutImportsOf(new Set(["api/AGENTS.md"]), text, "api")).toBe(
    "Obey `@../api/AGENTS.md` first.\n\n```\n@AGENTS.md\n```\n@docs/AGENTS.md\n",
  );
});

const BLOCK = "<!-- BEGIN:tool -->\n## Tool\n\nUse it.\n<!-- END:tool -->";
const LONG = "A sentence that is long enough to stand alone. ".repeat(3).trim();

test.each([
  ["a marked block", `# A\n\n## X\n\n${BLOCK}\n`, `# B\n\nTwo.\n${BLOCK}\nThree.`, "# B\n\nTwo.\nThree."],
  ["a section", "# A\n\n## Test\n\nRun.\n", "# B\n\n## Test\n\nRun.\n\n## More\n\nNew.", "# B\n\n## More\n\nNew."],
  ["part of a section", "# A\n\n## Test\n\nRun.\n", "# A\n\n## Test\n\nRun.\n\nNew.", "## Test\n\nNew."],
  ["a long paragraph", `# A\n\n## X\n\n${LONG}`, `# B\n\n## Y\n\nOwn.\n\n${LONG}`, "# B\n\n## Y\n\nOwn."],
])("%s that two texts share counts once", (_, first, second, rest) => {
  expect(withoutRepeats([first, second])).toEqual([first.trim(), rest]);
});

test.each([
  ["under another heading", "# A\n\n## Do\n\nPush.", "# B\n\n## Do not\n\nPush."],
  ["under another first heading", "## Do\n\nPush.", "## Do not\n\nPush."],
  ["after another lead-in", "Always:\n\n- push", "Never:\n\n- push"],
  ["in other code", "One.\n\n```\na\n\nb\n```", "Two.\n\n```\nc\n\nb\n```"],
  ["in another block", BLOCK, BLOCK.replace("Use it.", "Use it.\n\nOften.")],
  ["within one text", "One.", "Again.\n\nAgain."],
])("the same words %s stay", (_, first, second) => {
  expect(withoutRepeats([first, second])).toEqual([first, second]);
});
