import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";

const lines = (...all) => `${all.join("\n")}\n`;
const pkg = (scripts, more = {}) => JSON.stringify({ ...more, scripts }, null, 2);
const said = ({ findings }) => findings.map(({ path, line, message }) => `${path}:${line}: ${message}`);
const short = (commit) => commit.slice(0, 7);

test("a repo with no set-up is told what is gone, and --fix follows renames", async () => {
  const world = sandbox();
  const text = (db, guide, lint, util) =>
    `\ufeff${lines(
      `Storage is in \`${db}\`. Read [the guide](${guide}#top).`,
      `Run \`npm run ${lint}\`, then \`make docs\`.`,
      `Helpers are in \`${util}\`.`,
    ).replaceAll("\n", "\r\n")}`;
  const repo = world.repo("app", {
    "AGENTS.md": text("src/db.ts", "docs/guide.md", "lint", "src/util/"),
    CODEOWNERS: "/AGENTS.md @ada\n",
    "CLAUDE.md": { link: "AGENTS.md" },
    ".gitignore": "/.claude/*\n!/.claude/skills/\n/src/local.json\n",
    ".claude/skills/ship/SKILL.md": lines(
      "Run `./src/ship.sh`.",
      "It reads `src/local.json` and `dist/app.js`, and a module such as `src/users.ts`.",
    ),
    "package.json": pkg({ lint: "biome ci" }),
    Makefile: "docs:\n\tmkdocs build\n",
    "src/db.ts": "export const db = 1;\n",
    "src/util/text.ts": "export const text = 2;\n",
    "docs/guide.md": "# Guide\n",
  });
  repo.git("mv", "src/db.ts", "src/store.ts");
  repo.git("mv", "src/util", "src/helpers");
  const moved = short(repo.commit({ "package.json": pkg({ check: "biome ci" }), Makefile: null }));
  repo.git("mv", "src/store.ts", "src/storage.ts");
  repo.commit();

  const shallow = world.sub("shallow");
  world.git("clone", "-q", "--depth=1", "--no-local", repo.root, shallow.root);
  expect(said(await shallow.json("verify"))).toEqual([
    ".claude/skills/ship/SKILL.md:1: `./src/ship.sh` does not exist",
    "AGENTS.md:1: `src/db.ts` does not exist",
    "AGENTS.md:2: `package.json` has no script `lint`",
    "AGENTS.md:3: `src/util/` does not exist",
  ]);

  repo.write({ "docs/guide.md": null, "docs/manual.md": "# Guide\n" });
  const before = repo.state();
  const result = await repo.json("verify");
  expect(result.exit).toBe(0);
  expect(said(result)).toEqual([
    ".claude/skills/ship/SKILL.md:1: `./src/ship.sh` does not exist",
    `AGENTS.md:1: \`src/db.ts\` does not exist: ${moved} renamed it to \`src/storage.ts\``,
    "AGENTS.md:1: `docs/guide.md#top` does not exist: an uncommitted change renamed `docs/guide.md` to `docs/manual.md`",
    `AGENTS.md:2: \`package.json\` has no script \`lint\`: ${moved} renamed it to \`check\``,
    `AGENTS.md:2: no file defines the target \`docs\`: ${moved} removed it`,
    `AGENTS.md:3: \`src/util/\` does not exist: ${moved} renamed it to \`src/helpers\``,
  ]);
  expect(result.findings[1].hint).toBe("`contexts verify --fix` follows the rename (owned by `ada`)");
  expect(repo.state()).toEqual(before);

  const fixed = await repo.json("verify", "--fix", "--strict");
  expect(repo.read("AGENTS.md")).toBe(text("src/storage.ts", "docs/manual.md", "check", "src/helpers/"));
  expect(fixed.findings).toHaveLength(2);
  expect(fixed.exit).toBe(5);
  expect(Object.keys(repo.state())).toEqual(Object.keys(before));
});

test("a command is looked up where it would run", async () => {
  const repo = sandbox().repo("app", {
    "AGENTS.md": lines(
      "`pnpm dev`, `pnpm vitest`, `pnpm -F web dev`, `yarn workspace @acme/web dev`, `cd apps/web && npm run dev`",
      "`make lint test-unit`, `just b`, `just db migrate up`, `just db::migrate`, `task d:serve`",
      "`pnpm --filter './apps/*' build`",
      "`npm --prefix apps/web run build`",
      "`make deploy`",
      "`just db seed`",
      "`task docs:build`",
    ),
    "package.json": pkg({ build: "tsc" }, { devDependencies: { vitest: "4" } }),
    "apps/web/package.json": pkg({ dev: "vite" }, { name: "@acme/web" }),
    Makefile: "include mk/lint.mk\ntest-%:\n\tx\n",
    "mk/lint.mk": "lint:\n\tx\n",
    justfile: "mod db\nalias b := build\nbuild:\n  x\n",
    "db/mod.just": "migrate way:\n  x\n",
    "Taskfile.yml": "includes:\n  docs:\n    taskfile: ./docs\n    aliases: [d]\n",
    "docs/Taskfile.yml": "tasks:\n  serve: x\n",
  });
  expect(said(await repo.json("verify"))).toEqual([
    "AGENTS.md:3: `apps/web/package.json` has no script `build`",
    "AGENTS.md:4: `apps/web/package.json` has no script `build`",
    "AGENTS.md:5: `Makefile` has no target `deploy`",
    "AGENTS.md:6: `db/mod.just` has no recipe `seed`",
    "AGENTS.md:7: `Taskfile.yml` has no task `docs:build`",
  ]);
});

test("installed text is traced to its source, and is never repaired in place", async () => {
  const world = sandbox();
  world.github("acme/tree", {
    "contexts.yml": "skills: skills\ncommands: commands\n",
    "commands/route.md": "Edit `api/routes.ts`.\n",
    "NODE.md": lines("---", "title: Acme", "owners: [ada]", "---", "The backend starts at `src/main.go`."),
    "api.md": lines("---", "title: API", "owners: [bob]", "paths: [api]", "---", "", "Routes are in `api/routes.ts`."),
    "skills/ship/SKILL.md": lines(
      "---\nname: ship\ndescription: Ships.\n---",
      "Run `npm run release` and `src/release.sh`.",
      "Then check `api/routes.ts`.",
    ),
  });
  world.github("acme/rules", {
    "contexts.yml": 'mappings:\n  ".":\n    context_source: rules.md\n',
    "rules.md": lines("# Rules", "", "Run `npm run lint`."),
  });
  const repo = world.repo("app", {
    "package.json": pkg({}),
    "src/index.ts": "",
    "api/routes.ts": "export const routes = [];\n",
    "api/AGENTS.md": "Start at `routes.ts`.\n",
  });
  await repo.ok("add", "acme/tree");
  await repo.ok("add", "acme/rules");
  repo.commit();
  repo.git("mv", "api/routes.ts", "api/router.ts");
  repo.commit();

  const { findings, fixes } = await repo.json("verify", "--fix");
  expect(fixes).toMatchObject([{ path: "api/AGENTS.md", from: "routes.ts", to: "router.ts" }]);
  expect(findings.map(({ hint }) => hint).sort()).toEqual([
    "edit `api.md:7` in the source `tree` (owned by `ada`, `bob`)",
    "edit `commands/route.md` in the source `tree`",
    "edit `rules.md:3` in the source `rules`",
    "edit `skills/ship/SKILL.md:6` in the source `tree`",
  ]);
  for (const { path, line } of findings) expect(repo.read(path).split("\n")[line - 1]).toMatch(/routes\.ts|lint/);
  expect((await repo.run("status")).code).toBe(0);

  repo.append("api/AGENTS.md", "See `api/gone.ts`.\n");
  expect((await repo.json("verify")).findings.at(-1)).toMatchObject({ path: "api/AGENTS.md", owners: ["ada", "bob"] });
});

test("the own text around a private block is checked, though git does not see its file", async () => {
  const world = sandbox();
  world.github("me/rules", { "contexts.yml": 'mappings:\n  ".":\n    context_source: a.md\n', "a.md": "Be brief.\n" });
  const repo = world.repo("app", { "package.json": pkg({}) }).write({ "AGENTS.md": "Run `npm run lint`.\n" });
  await repo.ok("add", "me/rules", "--private");
  expect((await repo.json("verify")).findings).toMatchObject([{ code: "stale-command", path: "AGENTS.md" }]);
});

test("a source is held against its own files only once it is a project too", async () => {
  const repo = sandbox().repo("rules", {
    "contexts.yml": 'mappings:\n  ".":\n    context_source: docs/rules.md\n',
    "docs/rules.md": "See `docs/other.md`.\n",
    "AGENTS.md": "See `docs/gone.md`.\n",
  });
  expect((await repo.ok("verify")).stdout).toBe("Verified 1 mapping\n");
  await repo.ok("add", ".");
  expect(said(await repo.json("verify"))).toEqual([
    expect.stringMatching(/^AGENTS.md:\d+: `docs\/gone.md` does not exist$/),
    "docs/rules.md:1: `docs/other.md` does not exist",
  ]);
});

test("a word in a path does not make a sentence an example, and a one-line `package.json` has a history", async () => {
  const repo = sandbox().repo("repo", {
    CODEOWNERS: "* @all\n",
    "AGENTS.md": "See src/new.ts and run `npm run lint`.\n",
    "package.json": '{"scripts":{"test":"x","lint":"y"}}',
  });
  const commit = repo.commit({ "package.json": '{"scripts":{"test":"x"}}' });
  repo.append("AGENTS.md", "\nSee src/new.ts and run `npm run check`.\n");
  expect((await repo.json("verify")).findings).toMatchObject([
    { code: "stale-command", evidence: { commit }, owners: ["all"] },
    { code: "stale-command", line: 3 },
  ]);
  repo.write({ "contexts.lock": "{" });
  expect((await repo.json("verify")).error.code).toBe("invalid-lock");
});
