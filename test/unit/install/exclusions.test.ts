import { expect, test, vi } from "vitest";
import { inspect } from "../../../core/install/disk/inspect.js";
import { createExclusionFinder } from "../../../core/install/place/exclusions.js";
import { sandbox } from "../../support/sandbox.js";

const [A, C, G] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];
const NAMES = [A, C, G];
const diskWith = (files) => inspect(sandbox().sub("project").write(files).root);
const MKDOCS = `site_name: !ENV [NAME, demo]
markdown_extensions:
  - pymdownx.emoji:
      emoji_index: !!python/name:material.extensions.emoji.twemoji
`;
const files = (...list) => JSON.stringify({ files: list });
const PYTHON = '[project]\nname = "my-pkg"\n';

// Each row has a config, its text, and the names that it leaves us in some folders.
test.each([
  ["mkdocs.yml", `${MKDOCS}exclude_docs: |\n  ${A}\n  /${C}\n`, { docs: [A, C], "docs/a": [A], ".": null, src: null }],
  ["mkdocs.yml", `docs_dir: ./site/\ndraft_docs: ${C}\n`, { site: [C], docs: null }],
  ["mkdocs.yml", `exclude_docs: |\n  ${NAMES.join("\n  ")}\n`, { docs: null }],
  ["mkdocs.yml", `exclude_docs: |\n  ${A}\n  old/\n`, { "docs/old": null, "docs/.hidden": null }],
  ["mkdocs.yml", `plugins:\n  - search\n  - exclude:\n      glob: ["*${A}"]\n`, { docs: [A], "docs/a": [A] }],
  ["docs/.mintignore", `${A}\n`, { docs: [A], "docs/v3": [A], ".": null }],
  ["chart/.helmignore", `\ufeff${C}\r\n`, { chart: [C] }],
  [".npmignore", NAMES.join("\n"), { ".": NAMES, src: NAMES }],
  [".npmignore", `*.md\n# such as ${A}\n`, { ".": null }],
  [".npmignore", "claude.md\n", { ".": [C] }],
  ["package.json", files("src", `!**/${A}`), { src: [A], "src/a": [A], ".": null, test: null }],
  ["package.json", files("dist", A), { ".": null }],
  ["package.json", `{ "files": ["!${A}"`, { ".": null }],
  [".vscodeignore", `${C}\nsrc/**\nmedia/{AGENTS,GEMINI}.md\n`, { ".": [C], src: null, media: [A, G], out: null }],
  ["_config.yml", `exclude:\n  - ${A}\n  - vendor/\n`, { ".": [A], guide: null }],
  ["_config.yml", `exclude: [${NAMES.join(", ")}]\n`, { ".": null }],
  ["Cargo.toml", `[package]\nexclude = ["/${A}", "${C}"]\n`, { ".": [A, C], src: [C] }],
  ["Cargo.toml", `[package]\ninclude = ["/src", "!${A}"]\nexclude = ["${C}"]\n`, { ".": null, src: [A] }],
  ["Cargo.toml", `[package\n${A}`, { ".": null }],
  ["pyproject.toml", `${PYTHON}[tool.hatch.build]\nexclude = ["${A}"]\n`, { ".": [A], tests: [A] }],
  [
    "pyproject.toml",
    `${PYTHON}[tool.hatch.build.targets.wheel]\nexclude = ["${A}"]\n`,
    { ".": null, "src/my_pkg": [A] },
  ],
  ["pyproject.toml", `${PYTHON}[tool.poetry]\nexclude = ["**/${C}"]\n`, { ".": null, "my_pkg/a": [C] }],
  ["pyproject.toml", `${PYTHON}[tool.flit.sdist]\nexclude = ["**/${A}"]\n`, { ".": null, my_pkg: [A] }],
  ["MANIFEST.in", `graft src\nglobal-exclude ${A} *.pyc\n`, { src: [A], ".": null }],
  ["MANIFEST.in", `include *.md\nexclude ${C}\n`, { ".": [C], src: null }],
  [".gitattributes", `/${A} export-ignore\n${C} text\n/tests export-ignore\n`, { ".": [A], src: null, tests: null }],
  [".gitattributes", `${A} export-ignore\nsrc/${A} -export-ignore\n`, { lib: [A], src: null }],
  ["docs/conf.py", `exclude_patterns = [\n  "_build",  # isn't "${C}"\n  '${A}',\n]\n`, { docs: [A], "docs/a": null }],
  ["web/docusaurus.config.ts", `docs: { exclude: ["**/${A}"] }`, { "web/docs/a": [A], web: null }],
  ["docs/.vitepress/config.mts", `{ srcDir: './src', srcExclude: ['**/${C}'] }`, { "docs/src": [C], docs: null }],
])("%s: %j", async (file, text, expected) => {
  const find = createExclusionFinder(diskWith({ [file]: text }));
  for (const [folder, names] of Object.entries(expected)) {
    expect(await find(folder, NAMES), folder).toEqual(names ? { file, names } : undefined);
  }
});

test("a config's neighbours decide what it would publish", async () => {
  const find = createExclusionFinder(
    diskWith({
      "js/.npmignore": C,
      "js/package.json": files("dist"),
      "py/MANIFEST.in": `exclude ${A}\n`,
      "py/pyproject.toml": "[tool.setuptools_scm]\n",
    }),
  );
  expect(await find("js", NAMES)).toBeUndefined();
  expect(await find("py", NAMES)).toEqual({ file: "py/MANIFEST.in", names: [A] });
});

test("several configs leave the names that all exclude, or else the nearest one's", async () => {
  const find = createExclusionFinder(
    diskWith({ ".npmignore": `${C}\n${G}\n`, "a/.mintignore": `${A}\n${C}\n`, "b/.mintignore": A }),
  );
  expect((await find("a", NAMES))?.names).toEqual([C]);
  expect(await find("b", NAMES)).toEqual({ file: "b/.mintignore", names: [A] });
});

test("each folder is listed once, and each config read once", async () => {
  const disk = diskWith({ ".npmignore": A, "a/b/kept": "", "a/c/kept": "" });
  const [list, read] = [vi.spyOn(disk, "list"), vi.spyOn(disk, "read")];
  const find = createExclusionFinder(disk);
  await Promise.all(["a/b", "a/c", "a"].map((folder) => find(folder, NAMES)));
  expect(list.mock.calls.flat().sort()).toEqual([".", "a", "a/b", "a/c"]);
  expect(read.mock.calls).toEqual([[".npmignore"]]);
});
