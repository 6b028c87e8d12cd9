import { describe, expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";
import { lockOf, shop, transcript } from "../../support/shop-project.js";
import { converse, hasScript } from "../../support/terminal.js";

const CODE = { "src/api/index.ts": "" };

/** The folder `work`, with the repos `api` and `team/web`, in which `acme/platform` is added. */
async function fleet() {
  const world = shop();
  const [work, api, web] = [
    world.box.sub("work"),
    world.box.repo("work/api", CODE),
    world.box.repo("work/team/web", CODE),
  ];
  await work.ok("add", "-r", "acme/platform");
  return { ...world, work, api, web };
}

const byPath = ({ projects }) => Object.fromEntries(projects.map((project) => [project.path, project]));

describe("found repos", () => {
  test("worktrees, submodules, dot folders and node_modules are left out, and a repo with no lock is named", async () => {
    const { box, work, api, platform } = await fleet();
    api.commit();
    api.git("worktree", "add", "-q", "../api-fix");
    for (const name of ["node_modules/dep", ".cache/clone", "api/vendor/lib", "plain"]) box.repo(`work/${name}`);
    work.write({ alias: { link: "api" } }).git("init", "-q");
    work.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", platform.root, "module");
    expect(await transcript(work, "status", "-r")).toMatchInlineSnapshot(`
      "exit 0
      REPO      STATE    DETAIL
      .         skipped  has no lock
      api       ok       No drift in 2 targets
      plain     skipped  has no lock
      team/web  ok       No drift in 2 targets
      4 repos: 2 skipped, 2 ok"
    `);
  });

  test("a run that checks nothing fails", async () => {
    const { box } = shop();
    expect(await box.sub("empty").json("status", "-r")).toMatchObject({ exit: 2, error: { code: "usage" } });
    expect(await box.json("status", "-r")).toMatchObject({ exit: 4, error: { code: "no-lock" } });
  });

  test("each source is listed and fetched once", async () => {
    const { work, api, web, platform } = await fleet();
    const commit = platform.commit({ "api.md": "newer\n" });
    const { stderr } = await work.ok("update", "-r", "--verbose");
    expect([/git ls-remote/g, /git fetch/g].map((command) => stderr.match(command).length)).toEqual([1, 1]);
    expect(stderr).toMatch(/\[2\/2\] /);
    for (const repo of [api, web]) {
      expect(repo.read("src/api/AGENTS.md")).toBe("newer\n");
      expect(lockOf(repo).sources.platform.commit).toEqual(commit);
    }
  });

  test("a failure stops no other repo, and an error outranks findings", async () => {
    const { box, work, api, web, platform } = await fleet();
    box.repo("work/lost", { "contexts.yml": api.read("contexts.yml") });
    api.append("AGENTS.md", "mine\n");
    platform.commit({ "root.md": "newer\n" });
    expect(await transcript(work, "status", "-r")).toMatchInlineSnapshot(`
      "exit 4
      REPO      STATE   DETAIL
      team/web  ok      No drift in 2 targets
      api       drift   modified  AGENTS.md
                        modified  CLAUDE.md
                        modified  GEMINI.md
                        hint: see edits with \`contexts diff\`, send them upstream with \`contexts propose\`,
                              or set them aside with \`contexts install --force\`;
                              \`contexts sync\` keeps text that was only added before or after ours
      lost      failed  there is no \`contexts.lock\` in \`<sandbox>/work/lost\`
                        hint: create it from the manifest with \`contexts sync\`
      3 repos: 1 ok, 1 drift, 1 failed"
    `);
    expect(await transcript(work, "update", "-r")).toMatchInlineSnapshot(`
      "exit 5
      REPO      STATE    DETAIL
      lost      changed  platform <commit> (main), 1 target, 8 files
      team/web  changed  platform <commit> -> <commit> (main), 1 target, 2 files
      api       failed   \`AGENTS.md\` was edited after it was installed
                         hint: see the edit with \`contexts diff\`, send it upstream with \`contexts propose\`,
                               or set it aside with \`contexts update --force\`;
                               \`contexts sync\` keeps text that was only added before or after ours
      3 repos: 2 changed, 1 failed"
    `);
    expect(api.read("AGENTS.md")).toBe("# root\nmine\n");
    expect(web.read("AGENTS.md")).toBe("newer\n");
    expect((await work.ok("sync", "-r", "--force")).stdout).toContain("aside as `AGENTS.md.bak`");
  });

  test("`--check` and `--dry-run` change nothing", async () => {
    const { work, platform } = await fleet();
    expect((await work.json("update", "-r", "--check")).exit).toBe(0);
    platform.commit({ "api.md": "newer\n" });
    const before = work.state();
    expect(await transcript(work, "update", "-r", "--check")).toMatchInlineSnapshot(`
      "exit 5
      REPO      STATE   DETAIL
      api       behind  platform <commit> -> <commit> (main), 1 target
      team/web  behind  platform <commit> -> <commit> (main), 1 target
      2 repos: 2 behind"
    `);
    const { exit, projects } = await work.json("update", "-r", "--dry-run");
    expect(projects.map(({ result }) => [result.applied, result.targets[0].target])).toEqual([
      [false, "src/api"],
      [false, "src/api"],
    ]);
    expect(exit).toBe(0);
    expect(work.state()).toEqual(before);
  });

  test("a tag or a source that only some repos have fails none, and one that none has changes nothing", async () => {
    const { box, work, api, security } = await fleet();
    const [rules, audit] = [security(), box.repo("work/audit")];
    await audit.ok("add", "acme/security");
    rules.commit({ "rules.md": "stricter\n" });
    const before = work.state();
    expect(await work.json("update", "-r", "security", "platfrom")).toMatchObject({
      exit: 2,
      error: { code: "usage" },
    });
    for (const command of ["update", "status"]) {
      expect(await work.json(command, "-r", "--tag", "no")).toMatchObject({ exit: 2, error: { code: "unknown-tag" } });
    }
    expect(work.state()).toEqual(before);

    expect(byPath(await work.json("update", "-r", "security")).api).toMatchObject({ skipped: "has no `security`" });
    expect(audit.read("AGENTS.md")).toBe("stricter\n");
    expect((await work.json("update", "-r", "security", "platform")).exit).toBe(0);
    expect(await work.json("update", "-r", "--tag", "review")).toMatchObject({ exit: 0 });
    expect(api.read("AGENTS.md")).toBe("# review\n");
    expect((await work.json("status", "-r", "--tag", "review")).exit).toBe(0);
    audit.append("AGENTS.md", "mine\n");
    expect(byPath(await work.json("status", "-r", "--tag", "review")).audit.ok).toBe(false);
  });

  test("`add` names a folder from where the user stands, and passes over the source", async () => {
    const { box, platform } = shop();
    const [work, web] = [box.sub("work"), box.repo("work/team/web", CODE)];
    box.clone(platform, "work/rules").git("remote", "set-url", "origin", "git@github.com:acme/platform.git");
    for (const source of ["./rules", "acme/platform"]) {
      expect(byPath(await work.json("add", "-r", source)).rules).toMatchObject({ skipped: "is the source" });
    }
    expect(lockOf(web).sources.rules.request.url).toBe("../../rules");
  });

  test.runIf(hasScript)("`update` asks once, and a no changes nothing", async () => {
    const { work, api, web, platform } = await fleet();
    platform.commit({ "root.md": "newer\n" });
    const before = work.state();
    expect((await converse(work, "update -r", { "(2 repos)": "n" })).screen).toContain("Nothing was changed");
    expect(work.state()).toEqual(before);
    expect(await converse(work, "update -r", { "(2 repos)": "y" })).toMatchObject({ code: 0, showsCursor: true });
    expect(api.read("AGENTS.md")).toBe("newer\n");
    expect(web.read("AGENTS.md")).toBe("newer\n");
  });
});

describe("listed repos", () => {
  test("`install` clones those that are missing", async () => {
    const { box } = shop();
    const origin = box.github("acme/api", CODE);
    origin.git("switch", "-qc", "develop");
    await origin.ok("add", "acme/platform");
    origin.commit();
    origin.git("switch", "-q", "main");
    const hub = box.repo("work/hub", {
      "contexts.yml": `repositories:
  api: { url: acme/api, mainBranch: develop }
  gone: { url: acme/gone }
  old: { url: acme/api, mainBranch: trunk }
  far: { url: acme/api, path: ../../far }
  hidden: { url: acme/api, path: ../.config/tool }
  nameless:
`,
    });
    const work = box.sub("work");
    const before = work.state();
    expect(byPath(await hub.json("install", "-r", "--dry-run"))["../api"]).toMatchObject({ ok: true, cloned: true });
    expect(byPath(await hub.json("install", "-r", "--offline"))["../api"].error.code).toBe("unreachable");
    expect(byPath(await hub.json("status", "-r"))["../api"].error.hint).toContain("contexts install -r");
    expect(work.state()).toEqual(before);

    const { projects } = await hub.json("install", "-r");
    expect(Object.fromEntries(projects.map(({ id, error, cloned }) => [id, error?.code ?? cloned]))).toEqual({
      api: true,
      gone: "unreachable",
      old: "missing-ref",
      far: "unsafe-path",
      hidden: "unsafe-path",
      nameless: "no-repo",
    });
    expect(work.read("api/AGENTS.md")).toBe("# root\n");
    expect(work.sub("api").git("remote")).toBe("origin");
    expect(["gone", "old", ".config", "../far"].filter((name) => work.has(name))).toEqual([]);
  });

  test("one with no lock fails the gates unless it holds specs, and part of a project is no repo", async () => {
    const { box, api } = await fleet();
    for (const name of ["bare", "specs"]) box.repo(`work/${name}`);
    api.append("contexts.yml", "repositories:\n  api:\n  bare:\n  specs: { role: metaspecs }\n  src: { path: src }\n");
    for (const gate of [["status"], ["update", "--check"]]) {
      expect((await api.json(...gate, "-r")).projects).toMatchObject([
        { path: ".", ok: true },
        { path: "../bare", error: { code: "no-lock" } },
        { path: "../specs", ok: true, skipped: "has no lock" },
        { path: "src", error: { code: "no-repo" } },
      ]);
    }
    expect(byPath(await api.json("sync", "-r"))["../bare"]).toMatchObject({ ok: true, skipped: "has no lock" });
  });

  test("context-manifest.json is read as people save it", async () => {
    const { box } = await fleet();
    const text = `\ufeff{
\t"project": "shop", // ours
\t"repositories": [
\t\t{ "id": "api", "role": "service", "url": "", "hints": [], "testCommand": "npm test", "description": "x" },
\t\t/* moved */ { "id": "web", "role": "application", "path": "..\\\\team\\\\web", "dependsOn": ["api"], },
\t],
\t"orchestration": { "maxFixRounds": 2 }
}`;
    const hub = box.sub("work/hub").write({ "context-manifest.json": text.replaceAll("\n", "\r\n") });
    expect(await hub.json("status", "-r")).toMatchObject({
      exit: 0,
      projects: [
        { id: "api", path: "../api" },
        { id: "web", path: "../team/web" },
      ],
    });
  });

  test.each([
    [
      "contexts.yml",
      "repositories:\n  a: { url: 'ext::git-remote' }",
      "contexts.yml:2:8: the URL of `a` uses git's `ext`",
    ],
    ["contexts.yml", "repositories:\n  a: { path: .git/hooks }", "cannot be the folder of a repo"],
    ["contexts.yml", "repositories:\n  a: { dependsOn: b }", "there is no repository `b`"],
    ["contexts.yml", "repositories:\n  a:\n  b: { path: ../a/ }", "`a` and `b` are the same folder"],
    ["contexts.yml", "repositories: [a]", "`repositories` must be a map"],
    ["context-manifest.json", '{"repositories": []}', "lists no repositories"],
    ["context-manifest.json", '{"repositories": [\n{"role": "x"}]}', "json:2: a repository needs an `id`"],
    ["context-manifest.json", '{"repositories": [{"id": "a",\n"path": {}}]}', "json:2: `path` must be text"],
    ["context-manifest.json", '{"repositories": [', "not valid JSON"],
  ])("%s is refused: %s", async (file, text, message) => {
    const hub = sandbox()
      .sub("hub")
      .write({ [file]: text });
    expect(await hub.json("install", "-r")).toMatchObject({
      exit: 2,
      error: { message: expect.stringContaining(message) },
    });
  });
});
