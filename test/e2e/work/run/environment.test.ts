import { expect, test } from "vitest";
import { merged, planned, scriptedRunner, workspace } from "../../../support/runs.js";
import { sandbox } from "../../../support/sandbox.js";
import { start } from "../../../support/tasks.js";

test("an id is found in any letter case", async () => {
  const { home } = workspace({ api: "" });
  await planned(home, "Change api.");
  expect(await home.json("run", "JOB", "-y")).toMatchObject({ exit: 0, id: "job" });
  expect(await home.json("runs", "show", "Job")).toMatchObject({ exit: 0, id: "job" });
  expect(await home.json("ship", "Job", "--dry-run")).toMatchObject({ id: "job" });
});

test("a workspace outside git is found from a folder below it, and its spec may end lines with CR", async () => {
  const box = sandbox();
  box.repo("api", { "README.md": "api" });
  const home = box.sub("workspace").write({
    "context-manifest.json": JSON.stringify({ project: "shop", repositories: [{ id: "api", role: "service" }] }),
    "specs/job.md": "---\rid: PAY-12\r---\rChange api.\r",
  });
  await home.ok("-C", "specs", "plan", "job.md");
  home.write({ "contexts.yml": scriptedRunner(box).runners });
  expect(await home.json("run", "PAY-12", "-y")).toMatchObject({ exit: 0, status: "done" });
});

test("a run names the uncommitted work that it starts without, but not its spec", async () => {
  const { home, repos } = workspace({ api: "", web: "mainBranch: main", project: "path: ." });
  repos.api.write({ "draft.txt": "mine" });
  repos.web.git("switch", "-c", "feature");
  repos.web.write({ "new.txt": "mine" }).commit();
  await planned(home, "Change api, web and project.");
  const { stderr } = await home.ok("run", "job", "-y");
  expect(stderr.split("\n").filter((line) => line.startsWith("warning"))).toEqual([
    "warning: workers start from `main` in `api`, without your uncommitted `draft.txt`",
    "warning: workers start from `main` in `web`, and not from what you have checked out",
  ]);
});

test("a wrong `mainBranch` can be corrected after approval", async () => {
  const { home } = workspace({ api: "mainBranch: master" });
  await planned(home, "Change api.");
  const refused = await home.json("run", "job", "-y");
  expect(refused).toMatchObject({ exit: 2, error: { hint: expect.stringContaining("correct `mainBranch`") } });
  home.write({
    "contexts.yml": `${home.read("contexts.yml").replace("master", "main")}orchestration: { timeout: 60 }\n`,
  });
  expect((await home.run("run", "job")).stderr).toContain("the run keeps `timeout`, `mainBranch` as approved");
  await home.ok("approve", "job");
  expect((await home.ok("run", "job")).stderr).not.toContain("warning");
});

test("a detached HEAD is bad usage", async () => {
  const { home, repos } = workspace({ api: "" });
  repos.api.git("switch", "--detach");
  await planned(home, "Change api.");
  expect(await home.json("run", "job", "-y")).toMatchObject({ exit: 2, error: { code: "usage" } });
});

test.each([
  [{ print: '{\n "status": "done"\n}' }, "The whole result must be on the last line of its output, which is: }"],
  [{ result: { status: "blocked", summary: "No key." }, exit: 1 }, "It reported: No key."],
])("a person is shown what a failed worker printed: %j", async (step, detail) => {
  const { home, agent } = workspace({ api: "" });
  agent.script({ api: step });
  await planned(home, "Change api.");
  expect(await home.json("run", "job", "-y")).toMatchObject({ exit: 5, needsHuman: [{ details: [detail] }] });
});

test("a review whose findings were refuted does not pass as BLOCKED", async () => {
  const { home, agent } = workspace({ api: "" });
  agent.script({
    reviewer: { result: { verdict: "BLOCKED", findings: [{ severity: "blocking", description: "Bad." }] } },
    verifier: { result: { verdicts: [{ index: 0, real: false }] } },
  });
  await planned(home, "Change api.");
  expect((await home.json("run", "job", "-y")).gates).toMatchObject([
    { status: "passed", evidence: "`reviewer` (findings refuted): Work of reviewer" },
  ]);
});

test.each([
  ["a repository with no commit", "git init -q app && touch app/a", "violation"],
  ["no worktree", "rm .git", "failed"],
])("a worker that leaves %s is begun again", async (_what, sh, kind) => {
  const { home, agent, repos } = workspace({ api: "" });
  agent.script({ api: [{ sh }, { write: { "a.txt": "a" } }] });
  await planned(home, "Change api.");
  expect(await home.json("run", "job", "-y")).toMatchObject({ exit: 5, needsHuman: [{ kind }] });
  await home.ok("run", "job");
  expect(merged(repos.api)).toEqual(["a.txt"]);
});

test("private context reaches workers and tasks, and no commit", async () => {
  const box = sandbox();
  const agent = scriptedRunner(box);
  box.github("acme/tree", { "NODE.md": "---\ntitle: Shop\nowners: [ann]\npaths: [src]\n---\nSecret rule.\n" });
  const home = box.repo("project", { "src/a": "" }).write({ "contexts.yml": agent.runners, "src/AGENTS.md": "Mine." });
  await home.ok("add", "acme/tree", "--private");
  agent.script({
    implementer: [
      { sh: "git add -f src/AGENTS.md" },
      { sh: "echo '!*' > src/.gitignore" },
      { sh: 'cp src/AGENTS.md "$RUNNER_FOLDER/seen" && echo b > src/a' },
    ],
  });
  await planned(home, "Change Shop.");
  const refused = { exit: 5, needsHuman: [{ kind: "violation" }] };
  expect(await home.json("run", "job", "-y")).toMatchObject(refused);
  expect(await home.json("run", "job")).toMatchObject(refused);
  await home.ok("run", "job");
  expect(agent.read("seen")).toBe(home.read("src/AGENTS.md"));
  expect(merged(home)).toEqual(["src/a"]);
  const blocks = home.read(".git/info/exclude").match(/^# contexts: /gm);
  expect(blocks).toHaveLength(home.git("worktree", "list").split("\n").length);

  const task = await start(home, "ann");
  expect(task.read("src/CLAUDE.md")).toContain("Secret rule.");
  await task.write({ "src/a": "a" }).ok("task", "complete");
  expect(task.has("src")).toBe(false);
  expect(home.git("ls-files")).toBe("src/a");
});

test("a worker cannot commit the private text beside a team's", async () => {
  const box = sandbox();
  const agent = scriptedRunner(box);
  box.github("acme/tree", { "NODE.md": "---\ntitle: Shop\nowners: [ann]\npaths: [src]\n---\nTeam rule.\n" });
  box.github("kim/me", {
    "contexts.yml": 'version: "1"\nmappings:\n  src: { context_source: me.md }\n',
    "me.md": "Mine.\n",
  });
  const home = box.repo("project", { "src/a": "", "contexts.yml": agent.runners });
  await home.ok("add", "acme/tree");
  home.commit();
  await home.ok("add", "kim/me", "--private");
  agent.script({ implementer: { sh: "git add -f src/.contexts.local.md" } });
  await planned(home, "Change Shop.");
  const { needsHuman } = await home.json("run", "job", "-y");
  expect(needsHuman).toMatchObject([{ kind: "violation", details: [expect.stringContaining("holds private text")] }]);
});
