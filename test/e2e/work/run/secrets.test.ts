import fs from "node:fs";
import http from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { branchesOf, RULE_FILES, withSource } from "../../../support/proposals.js";
import { ownedRepo, planned, worker } from "../../../support/runs.js";
import { start } from "../../../support/tasks.js";

const TOKEN = `ghp_${"a1B2".repeat(9)}`;
const SECRETS = /ghp_|open-sesame|hunter2/;
const PULL = "https://github.com/acme/shop/pull/7";

/** Finishes the run `job` with a secret variable that no later command has. */
async function finished(result) {
  const world = await ownedRepo();
  const { box, home, agent } = world;
  await planned(home, "Change the cart.", () => ({ workers: [worker("cart", ["cart"])], gates: [] }));
  agent.script({ cart: { write: { "src/cart/a": "a" }, result } });
  await home.runWith({ env: { shop_token: "open-sesame" } }, "run", "job", "-y");
  const origin = box.clone(home, "github/acme/shop.git", "--bare");
  home.git("remote", "add", "origin", "https://github.com/acme/shop.git");
  home.git("push", "-qu", "origin", "main");
  return { ...world, origin };
}

/** A stand-in for GitHub on which the branch `openHead` has a pull request already. */
async function github(openHead) {
  const bodies = [];
  const server = http.createServer((request, response) => {
    void text(request).then((body) => {
      bodies.push(body);
      const head = new URL(request.url, "http://localhost").searchParams.get("head");
      const created = openHead ? [422, { message: "A pull request already exists" }] : [201, { html_url: PULL }];
      const [status, answer] =
        request.method === "POST" ? created : [200, head === openHead ? [{ html_url: PULL }] : []];
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(answer));
    });
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => new Promise((resolve) => server.close(resolve).closeAllConnections()));
  return { bodies, env: { GITHUB_API_URL: `http://127.0.0.1:${server.address().port}`, GH_TOKEN: "dummy" } };
}

test("a worker's secrets reach neither the pushed commits, the pull request nor the report", async () => {
  const summary = `Serves /home/cart with open-sesame\nUsed ${TOKEN}\nRead https://shop:hunter2x9@db.acme.io/a`;
  const { home, origin } = await finished({ summary, unresolved: [`Revoke ${TOKEN}`] });
  const { bodies, env } = await github();
  await home.runWith({ env }, "ship", "job");
  await home.ok("runs", "report", "job", "--out", "../report.html");
  for (const published of [origin.git("log", "--all", "--format=%B"), bodies.join(), home.read("../report.html")]) {
    expect(published).toContain("Serves /home/cart with [withheld]");
    expect(published).not.toMatch(SECRETS);
  }
});

test("a task's secrets reach neither the base's commit messages nor its history", async () => {
  const { home } = await ownedRepo();
  const work = await start(home, "ann", "Log in with DB_PASSWORD=hunter2");
  work.commit({ "src/cart/a": "a" }, `Add a\n\nTried ${TOKEN}`);
  const [{ id }] = (await home.json("runs")).runs;
  await home.ok("task", "complete", id, "-y");
  const messages = home.git("log", "--format=%B", "main");
  expect(messages).toContain("* Add a\n\n[withheld]");
  expect(messages + home.read("contexts.tasks.json")).not.toMatch(SECRETS);
});

test("a proposal withholds a secret in its message, and refuses a variable's value in its text", async () => {
  const { source, project } = await withSource(RULE_FILES);
  const propose = (env) => project.runWith({ env }, "propose", "-m", `Round down\n\nTried ${TOKEN}`);
  project.append("pay/AGENTS.md", "\nSay open-sesame.\n");
  const refused = await propose({ shop_token: "open-sesame" });
  expect(refused.code).toBe(5);
  expect(branchesOf(source)).toEqual([]);
  expect(refused.stderr).toContain("the value of a secret variable");
  await propose({});
  expect(source.git("log", "-1", "--format=%B", branchesOf(source)[0])).toMatch(/^Round down\n\n\[withheld\]\n/);
});

test("`ship` from a fork finds the pull request that is already open", async () => {
  const { box, home } = await finished();
  box.clone(home, "github/ann/shop.git", "--bare");
  home.git("remote", "add", "fork", "https://github.com/ann/shop.git");
  home.git("config", "remote.pushDefault", "fork");
  const { env } = await github("ann:contexts/job");
  await home.runWith({ env }, "ship", "job");
  expect((await home.json("runs", "show", "job")).repositories[0].shipped.pullRequest).toBe(PULL);
});

test.each([
  ["an error", { sh: `echo '${TOKEN} ${"x".repeat(570)}' >&2`, exit: 1 }],
  ["a line that is no result", { print: `${"x".repeat(170)} ${TOKEN}` }],
  [
    "a long word",
    {
      result: {
        status: "blocked",
        summary: `${TOKEN},`.repeat(200),
      },
    },
  ],
])("no part of a secret outlasts the cut of %s", async (_, step) => {
  const { home, agent } = await ownedRepo();
  await planned(home, "Change the cart.", () => ({ workers: [worker("cart", ["cart"])], gates: [] }));
  agent.script({ cart: step });
  const { needsHuman } = await home.json("run", "job", "-y");
  expect(needsHuman).toHaveLength(1);
  expect(JSON.stringify(needsHuman)).not.toMatch(/ghp_|a1B2/);
});

test("a secret in the name of a proposal does not become a worker's id", async () => {
  const { home } = await finished({ spawn: [{ name: TOKEN, brief: "More.", inScope: true, newRisk: false }] });
  expect((await home.json("runs", "show", "job")).workers.map(({ id }) => id)).toEqual(["cart", "withheld"]);
});

test("no part of a secret outlasts the cut of a built-in runner's error", async () => {
  const { box, home } = await ownedRepo();
  await planned(home, "Change the cart.", () => ({ workers: [worker("cart", ["cart"])], gates: [] }));
  const failed = { type: "turn.failed", error: { message: `${"x".repeat(590)} open-sesame` } };
  const bin = box.sub("bin").write({ codex: `#!/bin/sh\ncat > /dev/null\necho '${JSON.stringify(failed)}'\n` });
  fs.chmodSync(bin.path("codex"), 0o755);
  const env = { shop_token: "open-sesame", PATH: `${bin.root}:${box.env.PATH}` };
  const { stdout } = await home.runWith({ env }, "run", "job", "-y", "--runner", "codex", "--json");
  expect(JSON.parse(stdout).needsHuman[0].reason).toMatch(/x \[withheld$/);
});
