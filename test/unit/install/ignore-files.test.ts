import { expect, test } from "vitest";
import { inspect } from "../../../core/install/disk/inspect.js";
import { ignoreLinesFor } from "../../../core/install/place/ignore-files.js";
import { sandbox } from "../../support/sandbox.js";

const AT_ROOT = ["/.contexts/", "/contexts.yml", "/contexts.tasks.json"];
const HATCHLING = '[build-system]\nbuild-backend = "hatchling.build"\n';

function linesFor(project, files: string[] = [], { root = ".", links = [] as string[] } = {}) {
  const folder = sandbox().sub("project").write(project);
  return Object.fromEntries(ignoreLinesFor(inspect(folder.sub(root).root), files, links));
}

test("a project with no formatter gets no lines", () => {
  expect(linesFor({ "package.json": "{}", "README.md": "prettier" }, [".contexts.md"])).toEqual({});
});

test.each([
  [".prettierrc.json", "{}"],
  [".prettierignore", "dist\n"],
  ["prettier.config.mjs", ""],
  [".oxfmtrc.jsonc", "{}"],
  ["package.json", '{ "devDependencies": { "oxfmt": "*" } }'],
  [".pre-commit-config.yaml", "- id: prettier"],
  ["lefthook.yml", "run: prettier"],
  ["Makefile", "\tnpx prettier ."],
  ["justfile", "  oxfmt"],
  ["mise.toml", 'prettier = "3"'],
  ["treefmt.toml", "[formatter.prettier]"],
  [".github/workflows/lint.yml", "- run: npx prettier --check ."],
])("%s shows a formatter", (file, text) => {
  expect(linesFor({ [file]: text })).toEqual({ ".prettierignore": AT_ROOT });
});

test("each folder with a formatter lists the files below it", () => {
  const project = { ".prettierrc": "", "web/.prettierrc": "", "other/.prettierrc": "", "api/kept": "" };
  expect(linesFor(project, ["web/[id]/AGENTS.md", "web/.contexts.md", "api/.contexts.md", "api/CLAUDE.md"])).toEqual({
    ".prettierignore": [...AT_ROOT, ".contexts.md", "/api/CLAUDE.md", "/web/\\[id]/AGENTS.md"],
    "web/.prettierignore": [".contexts.md", "/\\[id]/AGENTS.md"],
  });
});

test("only oxfmt needs to be kept off links", () => {
  const lines = (config) => linesFor({ [config]: "" }, [".contexts.md"], { links: ["AGENTS.md"] })[".prettierignore"];
  expect(lines(".oxfmtrc.json")).toEqual([...AT_ROOT, ".contexts.md", "/AGENTS.md"]);
  expect(lines(".prettierrc")).toEqual([...AT_ROOT, ".contexts.md"]);
});

test("our own block is no sign of a formatter", () => {
  expect(linesFor({ ".prettierignore": "# >>> contexts >>>\n/.contexts/\n# <<< contexts <<<\n" })).toEqual({});
});

test("hatchling is kept out of `.contexts/`", () => {
  expect(linesFor({ ".git/HEAD": "", "pyproject.toml": HATCHLING })).toEqual({ ".gitignore": ["/.contexts/*"] });
});

test("no new `.gitignore` hides the one above from hatchling", () => {
  expect(linesFor({ ".gitignore": ".env\n", "pkg/pyproject.toml": HATCHLING }, [], { root: "pkg" })).toEqual({});
});
