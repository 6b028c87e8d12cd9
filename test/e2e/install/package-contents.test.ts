/** What a project kept out of its packages stays out, and what it shipped still ships. */
import spawn from "cross-spawn";
import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";
import { mappings } from "../../support/shop-project.js";

const SOURCE = {
  "contexts.yml": `version: "1"\n${mappings({ ".": "rules.md", src: "rules.md" })}`,
  "rules.md": "# Rules\n\nSHARED. See the [guide](guide.md).\n",
  "guide.md": "# Guide\n",
};
const OWN = "# Shop\n\nOWN\n";
const COPIES = { "contexts.yml": 'version: "1"\nmode: copy\n' };
const packageJson = (fields = {}) => ({
  "package.json": JSON.stringify({ name: "shop", version: "1.0.0", ...fields }),
});

async function install(files, ...flags) {
  const box = sandbox();
  box.github("acme/rules", SOURCE);
  const project = box.repo("project", { "src/index.js": "", ...files });
  await project.ok("add", "acme/rules", "-y", ...flags);
  project.commit();
  await project.ok("status");
  return project;
}

function packed(project): string[] {
  const flags = ["--dry-run", "--json", "--offline", "--no-update-notifier"];
  const { stdout } = spawn.sync("npm", ["pack", ...flags], { cwd: project.root, env: project.env, encoding: "utf8" });
  return JSON.parse(stdout)[0].files.map(({ path }) => path);
}

const withText = (project, files) => files.filter((file) => /SHARED|OWN/.test(project.read(file)));

test.each([
  ["`.npmignore`", { ...packageJson(), ".npmignore": "AGENTS.md\n" }],
  ["`.npmignore`, with every name", { ...packageJson(), ".npmignore": "AGENTS.md\nCLAUDE.md\nGEMINI.md\n" }],
  ["`.npmignore`, in copy mode", { ...packageJson(), ".npmignore": "AGENTS.md\nCLAUDE.md\n", ...COPIES }],
  ["`files`", packageJson({ files: ["src", "!**/AGENTS.md"] })],
])("text that %s excludes is not packed under another name", async (_, files) => {
  const project = await install({ "AGENTS.md": OWN, ...files });
  expect(project.read("src/AGENTS.md")).toContain("SHARED");
  expect(withText(project, packed(project))).toEqual([]);
});

test.each([
  ["names it in `files`", packageJson({ files: ["src/*.js", "AGENTS.md"] })],
  ["excludes only another name", { ...packageJson(), ".npmignore": "CLAUDE.md\n" }],
])("a package that %s still ships its AGENTS.md", async (_, files) => {
  const project = await install({ "AGENTS.md": OWN, ...files });
  expect(packed(project)).toContain("AGENTS.md");
  expect(project.read("AGENTS.md")).toContain("OWN");
});

test.each([{}, { files: ["**"] }, { files: ["**/*.md"] }])(
  "npm packs nothing under .contexts/ with %j",
  async (fields) => {
    const project = await install(packageJson(fields));
    expect(project.git("ls-files", ".contexts/files")).toContain("guide.md");
    expect(packed(project).filter((file) => file.startsWith(".contexts/"))).toEqual([]);
  },
);

test("private copies stop `add` in a package, until npm is told to leave them out", async () => {
  await expect(install(packageJson({}), "--private", "--copy")).rejects.toThrow(
    "npm would publish the private `AGENTS.md`",
  );
  const ignored = { ...packageJson({}), ".npmignore": "AGENTS.md\nCLAUDE.md\nGEMINI.md\n" };
  const project = await install(ignored, "--private", "--copy");
  expect(withText(project, packed(project))).toEqual([]);
});

test("a private install stops where npm would pack any file, and names the way out", async () => {
  await expect(install(packageJson({ files: ["src/**"] }), "--private")).rejects.toThrow(
    'add `"!**/._contexts"` to its `files`',
  );
});

test.each([{}, { files: ["src", "*.md"] }, { files: ["src/**", "!**/._contexts"] }])(
  "npm packs no private text with %j",
  async (fields) => {
    const project = await install(packageJson(fields), "--private");
    expect(withText(project, ["AGENTS.md", "src/CLAUDE.md"])).toHaveLength(2);
    expect(withText(project, packed(project))).toEqual([]);

    project.write({ ".contexts": null, "src/CLAUDE.md": null });
    await project.ok("install");
    expect(project.read("src/CLAUDE.md")).toContain("SHARED");

    project.write({ "contexts.yml": project.read("contexts.yml").replace("commit: none", "commit: files") });
    await project.ok("sync", "-y");
    expect(project.linkOf("src/CLAUDE.md")).toBe(".contexts.md");
  },
);

test.each([{ private: true }, { files: ["dist"] }])("private text stays in its folder with %j", async (fields) => {
  const project = await install(packageJson(fields), "--private");
  expect(project.linkOf("src/CLAUDE.md")).toBe(".contexts.md");
});

test("the line for hatchling hides no committed file from git", async () => {
  const project = await install({ "pyproject.toml": '[build-system]\nbuild-backend = "hatchling.build"\n' });
  expect(project.read(".gitignore")).toContain("\n/.contexts/*\n");
  const plain = await install({});
  expect(project.git("ls-files", ".contexts")).toBe(plain.git("ls-files", ".contexts"));
});

test("a folder that a site publishes gets only the names that the site excludes", async () => {
  const project = await install({ "mkdocs.yml": "docs_dir: src\nexclude_docs: |\n  AGENTS.md\n  CLAUDE.md\n" });
  expect(project.sub("src").state()).toEqual({
    "AGENTS.md": expect.stringContaining("SHARED"),
    "CLAUDE.md": { link: "AGENTS.md" },
    "index.js": "",
  });
  expect(project.linkOf("GEMINI.md")).toBe(".contexts.md");
});

test("one folder can have copies, for a build that refuses links", async () => {
  const project = await install({ "contexts.yml": 'version: "1"\nmode: { src: copy }\n' });
  expect(project.git("ls-files", "--stage", "src")).not.toMatch(/^120000/m);
  expect(project.read("src/CLAUDE.md")).toContain("SHARED");
  expect(project.linkOf("CLAUDE.md")).toBe(".contexts.md");
});
