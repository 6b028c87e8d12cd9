import { sign } from "@octokit/webhooks-methods";
import { expect, test } from "vitest";
import { gitHubServer } from "../../../support/github-server.js";
import { inboxProject, reply, TOKEN, until } from "../../../support/inbox.js";
import { waitFor } from "../../../support/runs.js";
import { sandbox } from "../../../support/sandbox.js";

test("it refuses to start without context, repos on the default branch, or a token; `status` and `doctor` work", async () => {
  const bare = sandbox().repo("bare");
  expect(await bare.json("inbox", "run", "--once")).toMatchObject({ exit: 4, error: { code: "no-lock" } });
  expect(await bare.json("inbox", "status")).toMatchObject({ exit: 0, live: false, items: [] });

  const { box, home, github, pollOnce } = await inboxProject();
  const manifest = home.read("contexts.yml");
  box.env.GH_TOKEN = "";
  expect((await pollOnce()).error.hint).toContain("GH_TOKEN");
  const check = async () => (await home.json("doctor")).checks.find(({ name }) => name === "inbox");
  expect(await check()).toMatchObject({
    summary: "1 repo, not running, 0 for a person",
    findings: [{ code: "inbox-token" }],
  });

  box.env.GH_TOKEN = TOKEN;
  home.commit({ "contexts.yml": manifest.replace(/^inbox:\n(?: {2}.*\n)+/m, "") });
  home.git("push", "-q", "origin", "main");
  home.commit({ "contexts.yml": manifest });
  expect(await pollOnce()).toMatchObject({ exit: 2, error: { message: expect.stringContaining("lists no repos") } });
  expect(await check()).toMatchObject({ state: "warning", findings: [{ code: "inbox-settings" }] });

  home.commit({ "contexts.yml": manifest.replace("[acme/shop]", '["acme/*"]') });
  home.git("push", "-q", "origin", "main");
  expect(await pollOnce()).toMatchObject({ exit: 2, error: { code: "invalid-manifest" } });
  expect(github.requests).toEqual([]);
});

test("a runner's script is the default branch's, whatever is checked out", async () => {
  const script = (word) => `echo 'GITHUB_SCAN_RESULT: status=handled route=reply summary=${word}'\n`;
  const { home, github, pollOnce } = await inboxProject();
  const manifest = home.read("contexts.yml").replace(/command: .*\]/, "command: [sh, agent.sh]");
  home.commit({ "contexts.yml": manifest, "agent.sh": script("default") });
  home.git("push", "-q", "origin", "main");
  home.git("checkout", "-qb", "other");
  home.commit({ "agent.sh": script("other"), "contexts.yml": manifest.replace("acme/shop", "acme/other") });
  const issue = github.open("ann", "@agent?");
  await pollOnce();
  expect(issue.replies()).toEqual([expect.stringMatching(/^default\n/)]);
});

test("`api_url` has a token of its own, and no token follows a link to another server", async () => {
  const enterprise = await gitHubServer();
  const { box, github, pollOnce } = await inboxProject(`  api_url: ${enterprise.url}\n`);
  expect((await pollOnce()).error.hint).toContain("GH_ENTERPRISE_TOKEN");
  box.env.GH_ENTERPRISE_TOKEN = "dummy-enterprise";
  Object.assign(enterprise, { pageSize: 1, pagesAt: github.url });
  for (const text of ["a", "b"]) enterprise.open("ann", text);
  expect(await pollOnce()).toMatchObject({
    exit: 3,
    lastError: { message: expect.stringContaining("another server") },
  });
  expect(new Set(enterprise.requests.map(({ headers }) => headers.authorization))).toEqual(
    new Set(["token dummy-enterprise"]),
  );
  expect(github.requests).toEqual([]);
});

test("it reads many pages, waits out limits and server errors, and obeys the poll interval", async () => {
  const { home, github, pollOnce } = await inboxProject();
  Object.assign(github, { pageSize: 5, pollInterval: 600 });
  const issue = github.open("stranger", "Help");
  for (let count = 0; count < 60; count++) github.open("ann", "Elsewhere", { slug: "acme/other" });
  for (let count = 0; count < 12; count++) issue.comment("stranger", "+1");
  issue.comment("ann", "@agent?");
  github.fail(/notifications.*page=3/, { status: 429, headers: { "retry-after": "2" } });
  github.fail(/notifications.*page=7/, { status: 502, times: 2 });
  github.fail(/POST.*comments/, { status: 403, message: "You have exceeded a secondary rate limit" });
  expect((await pollOnce()).exit).toBe(0);
  expect(issue.replies()).toHaveLength(1);
  const polls = () => github.requests.filter(({ line }) => line.includes("/notifications")).length;
  expect(polls()).toBe(13 + 3);
  expect((await home.ok("inbox", "run", "--once")).stderr).toContain("GitHub allows the next poll in");
  expect(polls()).toBe(13 + 3);
});

test("a spent rate limit stops all requests until its reset, across restarts", async () => {
  const { github, pollOnce } = await inboxProject();
  github.open("ann", "@agent?");
  const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${Math.floor(Date.now() / 1000) + 1800}` };
  github.fail(/issues\/1$/, { status: 403, headers });
  const stopped = { exit: 3, due: ["acme/shop#1"], lastError: { message: expect.stringContaining("rate limit") } };
  expect(await pollOnce()).toMatchObject(stopped);
  expect(await pollOnce()).toMatchObject(stopped);
  expect(github.requests.at(-1).status).toBe(403);
});

test("a failed look-up changes no label and loses no item, though the next poll is a 304", async () => {
  const { home, github, script, pollOnce } = await inboxProject();
  script({ result: { route: "human" } }, reply("Yes."));
  const issue = github.open("ann", "@agent?");
  await pollOnce();
  issue.comment("cy", "ok");
  const writes = github.writes();
  for (const [match, status] of [
    [/permission/, 403],
    [/comments/, 500],
    [/issues\/1$/, 404],
  ]) {
    github.fail(match, { status, times: 99 });
    expect(await pollOnce()).toMatchObject({ exit: 3, due: ["acme/shop#1"], items: [{ state: "human" }] });
    github.mend();
  }
  expect(github.writes()).toEqual(writes);
  expect((await home.ok("inbox")).stdout).toContain("error: GitHub does not find `acme/shop#1`");
  await pollOnce();
  expect(github.requests.findLast(({ line }) => line.includes("/notifications")).status).toBe(304);
  expect(issue.replies()).toHaveLength(1);
  expect((await home.json("inbox")).lastError).toBeUndefined();
});

test.each([true, false])("a reply whose request failed is posted once (GitHub had taken it: %s)", async (isDone) => {
  const { agent, github, pollOnce } = await inboxProject();
  const issue = github.open("ann", "@agent?");
  github.fail(/POST.*comments/, { status: 502, isDone });
  expect(await pollOnce()).toMatchObject({ exit: 3, items: [{ state: "wip" }] });
  expect(await pollOnce()).toMatchObject({
    exit: 0,
    items: [{ state: "done", posted: expect.stringContaining("#issuecomment") }],
  });
  expect(issue.replies()).toHaveLength(1);
  expect(agent.calls()).toHaveLength(1);
});

test("one process at a time; one that is stopped or killed leaves its item to the next", async () => {
  const { agent, home, github, script, pollOnce, start } = await inboxProject();
  const hang = (name) => ({ sh: `touch "$RUNNER_FOLDER/${name}"; ${waitFor("never")}` });
  script(hang("first"), hang("second"), reply("Yes."));
  const issue = github.open("ann", "@agent?");
  const first = await start(/started/);
  await agent.until("first");
  expect(await home.json("inbox", "status")).toMatchObject({ live: true, items: [{ state: "wip" }] });
  expect((await pollOnce()).error.code).toBe("busy");
  expect(await first.stop()).toBe(0);
  const second = await start(/started/);
  await agent.until("second");
  await second.stop("SIGKILL");
  expect(await pollOnce()).toMatchObject({ exit: 0, items: [{ state: "done", run: "inbox-shop-1" }] });
  expect(issue.replies()).toHaveLength(1);
  expect(home.git("worktree", "list").split("\n")).toHaveLength(1);
});

test("signed webhooks feed the same stream, wait while it is paused, and may come twice", async () => {
  const { box, agent, home, github, start } = await inboxProject();
  expect((await home.json("inbox", "run", "--webhook-port", "0")).error.hint).toContain("CONTEXTS_WEBHOOK_SECRET");
  box.env.CONTEXTS_WEBHOOK_SECRET = "dummy-secret";
  github.public.push("acme/shop");
  const { match, stop } = await start(/webhooks on (127\.0\.0\.1:\d+)/, "--webhook-port", "0");
  const status = () => home.json("inbox", "status");
  await until(async () => (await status()).polledAt);
  const issue = github.open("ann", "@agent?");
  const event = JSON.stringify({ repository: { full_name: "Acme/Shop" }, issue: { number: 1, title: "é" } });
  async function deliver(body, secret) {
    const headers = secret ? { "x-hub-signature-256": await sign(secret, body) } : {};
    return (await fetch(`http://${match[1]}/`, { method: "POST", body, headers })).status;
  }
  const refused = [[event], [event, "wrong"], ["{", "dummy-secret"], [event.padEnd(3_000_000), "dummy-secret"]];
  expect(await Promise.all(refused.map((args) => deliver(...args)))).toEqual([401, 401, 400, 413]);

  await home.ok("inbox", "pause");
  expect(await deliver(event, "dummy-secret")).toBe(202);
  expect(await status()).toMatchObject({ paused: true, due: ["acme/shop#1"], items: [] });
  await home.ok("inbox", "resume");
  const { run } = await until(async () => (await status()).items.find(({ question }) => question));
  await home.ok("approve", run);
  await until(() => issue.labels().join() === "bug,github-scan:done");
  await deliver(event, "dummy-secret");
  await until(async () => (await status()).due.length === 0);
  expect(issue.replies()).toHaveLength(1);
  expect(agent.calls()).toHaveLength(1);
  expect(await stop()).toBe(0);
});
