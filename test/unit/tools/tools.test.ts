import ignore from "ignore";
import { expect, test } from "vitest";
import { alternatePathsOf, followsImports, isLoadedByATool } from "../../../core/tools/instruction-names.js";
import { CODING_TOOLS } from "../../../core/tools/registry.js";

test("a link name follows imports only if every tool that depends on it does", () => {
  expect(["AGENTS.md", "CLAUDE.md", "GEMINI.md", "RULES.md"].filter(followsImports)).toEqual([
    "CLAUDE.md",
    "GEMINI.md",
  ]);
  expect(["CLAUDE.md", "AGENTS.md"].map(alternatePathsOf)).toEqual([[".claude/CLAUDE.md"], []]);
});

test("instruction and rule files are told from other files", () => {
  const loaded = ["a/agents.md", ".claude/rules/x/r.md", "a/.cursor/rules/r.mdc", ".clinerules/r", ".roo/rules/r.md"];
  const others = ["AGENTS.project.md", ".claude/agents/a.md", ".github/instructions/r.md"];
  expect([...loaded, ...others].filter(isLoadedByATool)).toEqual(loaded);
});

test.each(CODING_TOOLS)("the configuration of $name covers what it loads, at any depth", (tool) => {
  const { loading, configuration, hooks } = tool;
  const files = [loading.names, loading.rootNames, loading.fallbacks, hooks.file, hooks.privateFile].flat();
  const paths = files.filter(Boolean).flatMap((file) => [file, `a/b/${file}`]);
  expect(ignore().add(configuration.instructions).add(configuration.settings).filter(paths)).toEqual([]);
});
