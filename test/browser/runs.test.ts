import fs from "node:fs";
import { expect, test } from "vitest";
import { askingRun, fillInbox, HOSTILE } from "../support/pending-approvals.js";
import { editPlan, ownedRepo, planned, waitFor, workspace } from "../support/runs.js";
import { visit } from "./visit.js";

const button = (within, name) => within.getByRole("button", { name, exact: true });

test("without runs or an inbox, each view says how to begin", async () => {
  const { page } = await visit(workspace({ api: "" }).home, "#/runs");
  await expect.poll(() => page.locator(".empty").textContent()).toContain("contexts plan");
  await page.getByRole("link", { name: "Inbox" }).click();
  await expect.poll(() => page.locator(".empty").textContent()).toContain("contexts inbox run");
});

test("a plan is read, read again once it changes, approved, and then followed live", async () => {
  const { home, agent } = workspace({ api: 'test: "test -f README.md"' });
  const findings = [{ severity: "nit", description: HOSTILE }];
  const usage = { inputTokens: 1, outputTokens: 1, costUsd: 0.25 };
  agent.script({ api: { sh: waitFor("go"), result: { summary: HOSTILE, findings, usage } } });
  const view = await planned(home, `Change the api.\n<!-- and \u202e this -->`, undefined);
  const { page } = await visit(home, "#/runs");
  const text = () => page.locator("article").textContent();
  await expect.poll(text).toMatch(/<!-- and U\+202E this -->.*test -f README.md.*May write.*contexts\.lock/s);

  editPlan(view, () => ({ title: HOSTILE }));
  await button(page, "Read it again").waitFor();
  expect(await button(page, "Approve plan").count()).toBe(0);
  await button(page, "Read it again").click();
  await button(page, "Approve plan").press("Enter");
  await expect.poll(text).toMatch(/Approved by Test.*contexts run job/);
  expect(await page.locator("article:focus").count()).toBe(1);
  expect(agent.started()).toEqual([]);

  const running = home.ok("run", "job");
  const node = page.locator(".graph a").first();
  await expect.poll(() => node.textContent()).toContain("working");
  await node.focus();
  agent.write({ go: "" });
  await running;
  await expect.poll(text).toContain("contexts runs clean job");
  expect(await node.textContent()).toContain("$0.25");
  await page.keyboard.press("Enter");
  await expect.poll(() => page.locator("aside").textContent()).toContain(`nit: ${HOSTILE}`);
  expect(await page.locator("h2").textContent()).toBe(HOSTILE);
  expect(await page.locator("main img, main script").count()).toBe(0);
});

test("each question gets its own answer, however often the button is hit", async () => {
  const { home, needs } = await askingRun();
  const { page } = await visit(home, "#/runs?run=job", { viewport: { width: 380, height: 800 } });
  const [first, second] = needs.map((name) => page.getByRole("group", { name }));
  await first.getByRole("textbox").fill("Fine by me");
  await button(first, "Approve").dblclick({ delay: 200 });
  await first.waitFor({ state: "detached" });
  await button(second, "Deny").click();
  await page.getByText("Its questions are answered").waitFor();
  expect((await home.json("runs", "show", "job")).decisions).toMatchObject([
    { need: needs[0], answer: "approved", text: "Fine by me" },
    { need: needs[1], answer: "denied" },
  ]);
  expect(await page.locator(".detail").evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
});

test("a blocked worker's question is counted, and answered on the page", async () => {
  const { home, agent } = workspace({ api: "setup: 'true'" });
  agent.script({ api: { result: { status: "blocked", summary: "Which currency?" } } });
  await planned(home, "Change the api.", undefined);
  await home.run("run", "job", "-y");
  const { page } = await visit(home, "#/runs");
  const need = page.getByRole("group", { name: "api" });
  await expect.poll(() => page.title()).toMatch(/^\(1\) Runs/);
  await need.getByRole("textbox").fill("Euros.");
  await button(need, "Save answer").click();
  await need.getByText("Your answer is saved").waitFor();
  await expect.poll(() => page.title()).toMatch(/^Runs/);

  home.write({ "contexts.yml": home.read("contexts.yml").replace("'true'", "echo new") });
  await button(page, "Read the changed plan").click();
  await page.getByText("echo new").first().waitFor();
  await button(page, "Approve plan").click();
  await need.waitFor();
  await home.run("run", "job");
  expect((await home.ok("runs", "logs", "job", "api", "--show-prompt")).stdout).toContain("Euros.");
});

test("an approval is withdrawn, and a denied plan names its file", async () => {
  const { home } = workspace({ api: "" });
  const { planFile } = await planned(home, "Change the api.", undefined);
  const { page } = await visit(home, "#/runs");
  await button(page, "Approve plan").click();
  await button(page, "Withdraw approval").click();
  await button(page, "Approve plan").waitFor();
  expect((await home.json("runs", "show", "job")).status).toBe("waiting");
  await button(page, "Deny").click();
  expect(await page.getByText("Denied by Test").textContent()).toContain(planFile);
});

test("an open task shows its worktree and its files, beside a damaged record", async () => {
  const { home } = await ownedRepo();
  await home.ok("task", "start", "ann", "Add coupons", "--no-open");
  const [{ id }] = (await home.json("runs")).runs;
  const [{ worktree }] = (await home.json("runs", "show", id)).repositories;
  fs.writeFileSync(`${worktree}/coupons.ts`, "new\n");
  home.write({ ".git/contexts/runs/cut/run.json": "{" });
  const { page } = await visit(home, "#/runs");
  await page.getByText("coupons.ts").waitFor();
  expect(await page.getByRole("article").textContent()).toContain(worktree);
});

test("the arrows choose a run, and a damaged one says what is wrong", async () => {
  const { home } = workspace({ api: "" });
  await planned(home, "Change the api.", undefined);
  home.write({ ".git/contexts/runs/cut/run.json": "{" });
  const { page } = await visit(home, "#/runs");
  await page.getByRole("listbox").press("ArrowDown");
  expect(await page.getByRole("alert").textContent()).toContain("not valid JSON");
});

test("the inbox counts in the title, shows the very reply, and takes a yes and a pause", async () => {
  const { home, needs } = await askingRun();
  const question = { need: needs[0], kind: "reply", text: `\`**Hi**\` ${HOSTILE}` };
  fillInbox(home, {
    1: { run: "job", question },
    2: { title: HOSTILE, url: "javascript:alert(1)" },
    3: { state: "done" },
  });
  const { page } = await visit(home, "#/runs");
  await expect.poll(() => page.title()).toMatch(/^\(3\) Runs/);
  await page.getByRole("link", { name: "Inbox" }).click();
  const [asking, hostile] = [1, 2].map((number) => page.getByRole("article", { name: `acme/shop#${number}` }));
  expect(await asking.locator(".lines").textContent()).toBe(question.text);
  expect(await asking.getByRole("link").first().getAttribute("href")).toBe("https://github.com/acme/shop/issues/1");
  expect(await hostile.textContent()).toContain(HOSTILE);
  expect(await hostile.locator("a, img").count()).toBe(0);

  await button(asking, "Approve reply").click();
  await expect.poll(() => page.title()).toMatch(/^\(2\) Inbox/);
  await button(page, "Pause").click();
  await button(page, "Resume").waitFor();
  const { paused, items } = await home.json("inbox");
  expect(paused).toBe(true);
  expect(items.find(({ run }) => run).answer).toBe("approved");
});

test("the total has a `+` where an attempt reported no cost", async () => {
  const { home, agent } = workspace({ api: "", web: "" });
  const usage = { inputTokens: 1, outputTokens: 1 };
  agent.script({ api: { result: { usage: { ...usage, costUsd: 0.25 } } }, web: { result: { usage } } });
  await planned(home, "Change the api and the web.");
  await home.run("run", "job", "-y");
  const { page } = await visit(home, "#/runs", { colorScheme: "dark" });
  await expect.poll(() => page.getByText(/^1 run:/).textContent()).toContain("$0.25+");
});
