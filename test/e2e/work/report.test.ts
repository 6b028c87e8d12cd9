import { describe, expect, test } from "vitest";
import { startDashboard } from "../../support/dashboard.js";
import { askingRun, fillInbox, HOSTILE } from "../../support/pending-approvals.js";
import { editPlan, ownedRepo, planned, worker, workspace } from "../../support/runs.js";
import { start } from "../../support/tasks.js";

const REPORT = ".git/contexts/runs/job/report.html";

async function ran(script, api = "") {
  const world = workspace({ api, web: "" });
  world.agent.script(script);
  await planned(world.home, "Change the api.", undefined);
  await world.home.run("run", "job", "-y");
  return world;
}

const textOf = (html) => html.replaceAll(/<(style|script)>.*?<\/\1>|<[^>]*>/gs, " ").replaceAll(/\s+/g, " ");

async function reportOf(home, id = "job") {
  const saved = await home.json("runs", "report", id, "--out", "../report.html");
  return { ...saved, text: textOf(home.read("../report.html")) };
}

describe("report", () => {
  test("it tells a run from brief to cost, and leaves the checkout clean", async () => {
    const usage = { inputTokens: 1000, outputTokens: 200, costUsd: 0.25 };
    const script = {
      implementer: { write: { "README.md": "one\ntwo\n", "logo.bin": "\0" }, result: { usage } },
      fixer: { write: { "größe ok.txt": "ok\n" } },
      reviewer: { result: { verdict: "PASS", evidence: ["Read it all"], unresolved: ["Which currency?"] } },
    };
    const { home } = await ran(script, 'test: "ls *ok.txt"');
    const before = home.git("status", "--porcelain", "--ignored");
    const { file, changes } = await home.json("runs", "report", "job");
    expect(file).toBe(home.path(REPORT));
    expect(home.git("status", "--porcelain", "--ignored")).toBe(before);
    expect(changes[0].workers).toEqual([
      { worker: "api", merged: true, files: [{ path: "README.md", added: 2, deleted: 1 }, { path: "logo.bin" }] },
      { worker: "fix-api", merged: true, files: [{ path: "größe ok.txt", added: 1, deleted: 0 }] },
    ]);
    expect(textOf(home.read(REPORT))).toMatch(
      /3 files changed \+3 −1 .*Change the api\..*Graph.*fix-api.*README.md \+2 −1.*passed .*exited with code 0.*Read it all.*Which currency\?.*contexts ship job.*The whole run .*1,200 \$0\.25\+/,
    );
  });

  test("code in the spec stays as it was typed", async () => {
    const { home } = workspace({ api: "" });
    await planned(
      home,
      "Change the `api`.\r\n\r\n```sh\r\n# count\r\n\r\n- `ls`\r\n```\r\n\r\nKeep ``this``.",
      undefined,
    );
    await reportOf(home);
    const html = home.read("../report.html");
    expect(html).toContain('<pre class="verbatim"># count\n\n- `ls`</pre>');
    expect(html).toMatch(/<code>api<\/code>[^]*Keep ``this``/);
  });

  test("it holds no path of this machine and no secret", async () => {
    const token = `ghp_${"a1B2".repeat(9)}`;
    const { home, box, agent } = workspace({ api: 'test: "echo from-$((1))-gate; false"', web: "" });
    const paths = `${box.path("api/a.ts")}, ${box.env.HOME}/.npmrc and /usr/bin/b.conf`;
    const summary = `Serves /home/cart/items; see ${paths} with hunter2-hunter2 DB_PASSWORD=abc\nUsed ${token}`;
    agent.script({ api: { write: { a: "" }, result: { summary } }, web: { sh: "echo from-stderr >&2", exit: 3 } });
    await planned(home, "Change the api and the web.", undefined);
    const { needsHuman } = await home.json("run", "job", "-y");
    expect(JSON.stringify(needsHuman)).toMatch(/^(?=.*from-stderr)(?=.*from-1-gate)/);
    await home.runWith({ env: { SHOP_TOKEN: "hunter2-hunter2" } }, "runs", "report", "job");
    const html = home.read(REPORT);
    for (const secret of [box.root, "/usr/bin", "hunter2", "=abc", token]) {
      expect(html).not.toContain(secret);
    }
    expect(html).toMatch(/Serves \/home\/cart\/items; see api\/a\.ts, ~\/\.npmrc and …\/b\.conf with \[withheld\]/);
    expect(textOf(html)).toMatch(/^(?=.*exited with code 3: from-stderr)(?=.*from-1-gate)/);
  });

  test("it replaces only an earlier report that nobody has edited", async () => {
    const { home } = await ran({});
    const write = (out, ...flags) => home.json("runs", "report", "job", "--out", out, ...flags);
    expect(await write("new/a.html", "--dry-run")).toMatchObject({ exit: 0, applied: false });
    expect(home.has("new")).toBe(false);
    await write("new/a.html");
    const html = home.read("new/a.html");
    home.write({
      "crlf.html": html.replaceAll("\n", "\r\n"),
      "edited.html": html.replace("Brief", "Mine"),
      "empty.html": "",
      "link.html": { link: "contexts.yml" },
    });
    for (const out of ["new/a.html", "crlf.html"]) expect((await write(out)).exit).toBe(0);
    const before = home.state();
    for (const out of ["contexts.yml", "edited.html", "empty.html", "link.html"]) {
      expect((await write(out)).exit).toBe(5);
    }
    expect((await write("new")).error.message).toContain("is a folder");
    expect(home.state()).toEqual(before);
    await home.ok("runs", "report", "job", "-C", "new", "--out", "b.html");
    expect(home.has("new/b.html")).toBe(true);
  });

  test("it is there for a plan that waits or is denied, for work that was refused, and once it is shipped", async () => {
    const { home, agent } = await ownedRepo();
    agent.script({ cart: [{ write: { "src/search/x": "x\n" } }, { write: { "src/cart/x": "x\n" } }] });
    await planned(home, `Change the cart. ${HOSTILE}`, () => ({ workers: [worker("cart", ["cart"])], gates: [] }));
    expect((await reportOf(home)).text).toMatch(/waits for approval.*&lt;img src=x.*No file has been changed/);
    await home.ok("approve", "job", "--deny");
    expect((await reportOf(home)).text).toContain("denied by Test");
    await home.ok("approve", "job");
    await home.run("run", "job");
    expect((await reportOf(home)).text).toMatch(/not merged .*src\/search\/x.*violation/);
    await home.ok("run", "job");
    home.commit({ "other.txt": "other\n" });
    await home.ok("ship", "job", "-y");
    expect((await reportOf(home)).changes).toMatchObject([
      { shipped: true, workers: [{ files: [{ path: "src/cart/x", added: 1 }] }] },
    ]);
  });

  test("a task's has its uncommitted work, and then what was merged", async () => {
    const { home } = await ownedRepo();
    const worktree = await start(home, "ann");
    const [{ id }] = (await home.json("runs")).runs;
    worktree.write({ "src/cart/main.txt": "cart\nmore\n" });
    home.commit({ "other.txt": "other\n" });
    const files = [{ path: "src/cart/main.txt", added: 1, deleted: 0 }];
    expect((await reportOf(home, id)).changes[0].workers).toMatchObject([{ merged: false, files }]);
    await home.ok("task", "complete", id, "-y");
    expect((await reportOf(home, id)).changes[0].workers).toMatchObject([{ merged: true, files }]);
  });
});

describe("the dashboard's API", () => {
  test("it signs only the plan that was read, and starts nothing", async () => {
    const { home, agent } = workspace({ api: "" });
    const view = await planned(home, "Change the api.", undefined);
    const { api } = await startDashboard(home);
    expect((await api("run?id=job")).spec).toContain("Change the api.");
    editPlan(view, () => ({ title: "Other" }));
    for (const hash of [view.hash, ""]) {
      expect(await api("sign", { id: "job", hash, deny: false })).toHaveProperty("error");
    }
    const { hash } = await api("run?id=job");
    expect((await api("sign", { id: "job", hash, deny: false })).approval.by).toBe("Test");
    expect((await api("runs")).runs).toMatchObject([{ status: "approved" }]);
    expect(agent.started()).toEqual([]);
  });

  test("a stale button for the plan answers no question, and one for a question signs no plan", async () => {
    const { home, view, needs } = await askingRun();
    const { api } = await startDashboard(home);
    expect((await api("sign", { id: "job", hash: view.hash, deny: false })).error.code).toBe("unapproved");
    editPlan(view, () => ({ title: "Other" }));
    expect((await api("answer", { id: "job", need: needs[0], deny: false })).error.code).toBe("unapproved");
    expect(await home.json("runs", "show", "job")).toMatchObject({ status: "waiting", decisions: [] });
  });

  test("it pauses and resumes the inbox", async () => {
    const { home } = workspace({ api: "" });
    fillInbox(home, { 1: {} });
    const { api } = await startDashboard(home);
    await api("pause", {});
    expect(await home.json("inbox")).toMatchObject({ paused: true });
    expect(await api("resume", {})).toMatchObject({ paused: false, needsHuman: 1 });
  });
});
