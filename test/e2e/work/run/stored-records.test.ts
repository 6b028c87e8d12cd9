// `golden/records-1` is what version 1 of each format left in `.git/contexts/`, with the two repos that it speaks of.
// It is never written again: every later release must open it as it is.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { scriptedRunner, statuses } from "../../../support/runs.js";
import { REPO_ROOT, sandbox } from "../../../support/sandbox.js";

const GOLDEN = path.join(REPO_ROOT, "test/golden/records-1");
const stored = (file) => fs.readFileSync(path.join(GOLDEN, file), "utf8");

function imported(repo, name) {
  repo.git("init", "-q");
  execFileSync("git", ["fast-import", "--quiet"], {
    cwd: repo.root,
    env: repo.env,
    input: stored(`${name}.fast-export`),
  });
  repo.git("reset", "-q", "--hard");
  return repo;
}

function storedProject() {
  const box = sandbox();
  const agent = scriptedRunner(box);
  const runner = [process.execPath, path.join(REPO_ROOT, "test/support/scripted-runner.cjs"), agent.root];
  box.write({ "bin/scripted-agent": `#!/bin/sh\nexec "${runner.join('" "')}"\n` });
  fs.chmodSync(box.path("bin/scripted-agent"), 0o755);
  box.env.PATH = [box.path("bin"), box.env.PATH].join(path.delimiter);
  imported(box.sub("github/acme/tree.git"), "tree");
  const home = imported(box.sub("project"), "project");
  for (const folder of ["runs", "inbox"]) {
    fs.cpSync(path.join(GOLDEN, folder), home.path(`.git/contexts/${folder}`), { recursive: true });
  }
  return { agent, home };
}

test.each(fs.readdirSync(path.join(GOLDEN, "runs")))("the stored run `%s` opens whole", async (id) => {
  const { home } = storedProject();
  const { status, approval, workers, gates, repositories, needsHuman } = JSON.parse(stored(`runs/${id}/run.json`));
  expect(await home.json("runs", "show", id)).toMatchObject({
    exit: 0,
    status,
    approval: { by: approval.by },
    workers: workers.map(({ work: _work, rounds: _rounds, ...worker }) => worker),
    gates,
    repositories,
    needsHuman,
  });
  await home.ok("runs", "why", id);
});

test("a stored request of the inbox is shown the same without its plan files", async () => {
  const { home } = storedProject();
  const [shown, listed] = [await home.json("runs", "show", "inbox-shop-1"), await home.json("runs")];
  for (const name of ["plan.json", "spec.md"]) fs.rmSync(home.path(`.git/contexts/runs/inbox-shop-1/${name}`));
  expect(shown).toMatchObject({ exit: 0, kind: "run", item: "acme/shop#1", status: "done" });
  expect(await home.json("runs", "show", "inbox-shop-1")).toEqual(shown);
  expect(await home.json("runs")).toEqual(listed);
});

test("a stored run that has finished is explained, and ships under the plan that was approved", async () => {
  const { home } = storedProject();
  expect((await home.ok("runs", "why", "finished")).stdout).toMatch(
    /`verify-[\w-]+` was added[^]*`fix-search` was added/,
  );
  await home.ok("ship", "finished", "--merge");
  expect(home.read("src/search/a.txt")).toBe("mended\n");
});

test("a stored run that waits for a person goes on without a new approval, and repeats nothing", async () => {
  const { agent, home } = storedProject();
  agent.script({ search: { write: { "src/search/page.txt": "20\n" } } });
  const view = await home.json("run", "waiting", "--answer", "Twenty lines.");
  expect(view).toMatchObject({ exit: 0, status: "done" });
  expect(statuses(view)).toEqual({ cart: "done", search: "done", integrator: "done", tester: "done" });
  expect(agent.started()).toEqual(["search", "integrator", "tester"]);
  expect(agent.calls()[0].prompt).toMatch(/Twenty lines\.[^]*Rules of Search\./);
  expect(home.git("diff", "--name-only", "main", "contexts/waiting")).toBe("src/cart/page.txt\nsrc/search/page.txt");
});

test("the stored history of tasks is read, and added to", async () => {
  const { home } = storedProject();
  const before = JSON.parse(home.read("contexts.tasks.json"));
  const { stdout } = await home.ok("task", "start", "ann", "Add more", "--no-open");
  fs.writeFileSync(path.join(stdout.trim(), "src/cart/more.txt"), "more\n");
  await home.ok("task", "complete");
  expect(JSON.parse(home.read("contexts.tasks.json"))).toMatchObject({
    agents: { ann: { merged: 2 } },
    history: [before.history[0], { id: "ann-add-more" }],
  });
});

test("the stored record of the inbox opens, and its question can be answered", async () => {
  const { home } = storedProject();
  const { items } = await home.json("inbox", "status");
  expect(items).toMatchObject([
    { id: "acme/shop#2", state: "human", question: { kind: "reply", text: "Use tabs." } },
    { id: "acme/shop#1", state: "done", posted: expect.stringContaining("#issuecomment-") },
  ]);
  await home.ok("approve", items[0].run, items[0].question.need);
  expect((await home.json("inbox", "status")).items[0].answer).toBe("approved");
});
