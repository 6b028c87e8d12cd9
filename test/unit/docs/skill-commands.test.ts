import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parseCall, wordsOf } from "../../support/command-table.js";
import { REPO_ROOT } from "../../support/sandbox.js";

const FOLDER = path.join(REPO_ROOT, "core/contracts/setup/skills");
const SKILLS = fs.readdirSync(FOLDER).filter((name) => name.endsWith(".md") && name !== "rules.md");

test.each(SKILLS)("%s names only commands, actions and flags that exist", async (skill) => {
  const calls = fs.readFileSync(path.join(FOLDER, skill), "utf8").match(/(?<=`contexts\s)[^`]+/g) ?? [];
  expect(calls).not.toEqual([]);
  // With `--help`, a command may be named without its arguments.
  for (const call of calls) await expect(parseCall([...wordsOf(call), "--help"])).resolves.toBeTypeOf("string");
});
