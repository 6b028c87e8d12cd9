import { createHash } from "node:crypto";
import path from "node:path";
import { expect, test } from "vitest";
import { lockOf, shop } from "../../support/shop-project.js";

const sha256 = (text) => createHash("sha256").update(text).digest("hex");

/** Lays out and commits a project as agent-contexts leaves it. `cached` is what its one cache of the source holds. */
function manage(project, entries) {
  const contexts = {};
  for (const [folder, { file, text, cached = text, commit = null, local, ...rest }] of Object.entries(entries)) {
    const slug = local ? `local-${sha256(local).slice(0, 12)}` : "github-acme-platform";
    const cache = `.contexts/cache/${slug}/${file}`;
    const entry = rest.linkMode === "copy" ? text : { link: path.posix.relative(folder, cache) };
    project.write({ [cache]: cached, [`${folder}/AGENTS.md`]: entry });
    contexts[folder] = {
      source: local ?? "acme/platform",
      sourceType: local ? "local" : "github",
      resolvedRef: commit,
      contextPath: file,
      linkedAs: ["AGENTS.md"],
      linkMode: "symlink",
      computedHash: sha256(text),
      ...rest,
    };
  }
  project.commit({
    ".gitignore": "dist\n# contexts cache\n.contexts/\n",
    "contexts.lock": JSON.stringify({ version: 1, contexts }),
  });
}

test("a fresh clone installs from its lock as it is, and the first write converts it with the pin kept", async () => {
  const { box, project, platform } = shop();
  const commit = platform.git("rev-parse", "HEAD");
  manage(project.write({ "AGENTS.md.bak": "From before\n" }), {
    ".": { file: "review.md", text: "# review\n", commit, tag: "review" },
    "src/api": { file: "api.md", text: "# api\n", commit },
  });
  platform.commit({ "api.md": "newer\n" });
  const clone = box.clone(project, "clone");
  expect((await clone.json("status")).exit).toBe(5);
  await clone.ok("install");
  await clone.ok("status");
  expect(clone.git("status", "--porcelain")).toBe("");

  await clone.ok("sync");
  expect(clone.read("contexts.yml")).toMatchInlineSnapshot(`
    "version: "1"
    sources:
      platform:
        url: acme/platform
        tag:
          ".": review
        targets: [".", src/api]
    link_as: [AGENTS.md]
    "
  `);
  expect(lockOf(clone)).toMatchObject({ version: 3, sources: { platform: { commit } } });
  expect(["AGENTS.md", "src/api/AGENTS.md", ".gitignore"].map((file) => clone.read(file))).toEqual([
    "# review\n",
    "# api\n",
    "dist\n",
  ]);
  await clone.ok("status");
  await clone.ok("reset", "-y");
  expect(clone.read("AGENTS.md")).toBe("From before\n");
});

test("copies of a local source stay copies, and its path becomes relative", async () => {
  const { project, platform } = shop();
  manage(project, { ".": { file: "root.md", text: "# root\n", local: platform.root, linkMode: "copy" } });
  await project.ok("sync");
  expect(lockOf(project).sources.platform.request.url).toBe("../github/acme/platform.git");
  expect(project.state()["AGENTS.md"]).toBe("# root\n");
});

test("folders at different commits keep them, and only a real edit stops the switch", async () => {
  const { project, platform } = shop();
  const [first, second] = [platform.git("rev-parse", "HEAD"), platform.commit({ "api.md": "newer\n" })];
  manage(project, {
    "src/api": { file: "api.md", text: "# api\n", cached: "edited\n", commit: first },
    "src/web": { file: "web.md", text: "# web\n", commit: second },
  });
  expect(await project.json("sync")).toMatchObject({ exit: 5, error: { code: "edited" } });
  await project.write({ "src/api/AGENTS.md": "newer\n" }).ok("sync");
  expect(Object.values(lockOf(project).sources).map(({ commit }) => commit)).toEqual([first, second]);
  expect(project.read("src/api/AGENTS.md")).toBe("# api\n");
});

test("a link that we would re-aim is no update, and a changed file is one", async () => {
  const { project, platform } = shop();
  const text = "# api\n\n[Review](review.md)\n";
  manage(project, { "src/api": { file: "api.md", text, commit: platform.commit({ "api.md": text }) } });
  await project.ok("update", "--check");
  await project.ok("status", "--remote");
  platform.commit({ "api.md": "newer\n" });
  expect((await project.json("update", "--check")).exit).toBe(5);
  expect((await project.json("status", "--remote")).entries).toMatchObject([{ state: "stale" }]);
});

test.each(["status", "list"])("`%s` takes that tool's `-y` and `--dry-run`", async (command) => {
  const { project, platform } = shop();
  manage(project, { "src/api": { file: "api.md", text: "# api\n", commit: platform.git("rev-parse", "HEAD") } });
  expect(await project.ok(command, "-y", "--dry-run")).toEqual(await project.ok(command));
});
