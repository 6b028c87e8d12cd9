import fs from "node:fs";
import { expect, test } from "vitest";
import { askingRun, fillInbox, proposingRun, scriptRun } from "../support/pending-approvals.js";
import { planned, workspace } from "../support/runs.js";
import { visit } from "./visit.js";

const button = (within, name) => within.getByRole("button", { name, exact: true });

test("a yes to a proposal is refused if it would approve a command that the page does not show", async () => {
  const { home, need, editManifest } = await proposingRun({ repository: "web" });
  const { page } = await visit(home, "#/runs");
  const question = page.getByRole("group", { name: need.id });
  expect(await question.textContent()).toContain("It adds the command echo ready");
  editManifest("api: { ", "api: { setup: unseen");
  await button(question, "Approve").click();
  expect(await question.getByRole("alert").textContent()).toContain("contexts approve job --plan");
  expect((await home.json("runs", "show", "job")).decisions).toEqual([]);
});

test("the plan that opened by itself stays when another is planned", async () => {
  const { home } = workspace({ api: "" });
  await planned(home, "Change the api.", undefined);
  const { page } = await visit(home, "#/runs");
  await button(page, "Approve plan").waitFor();
  home.write({ "specs/other.md": "# Other\n\nChange the api.\n" });
  await home.ok("plan", "specs/other.md");
  await page.getByRole("option", { name: /Other/ }).waitFor();
  await button(page, "Approve plan").click();
  await page.getByText("Approved by Test").waitFor();
  expect((await home.json("runs")).runs).toMatchObject([
    { id: "other", status: "waiting" },
    { id: "job", status: "approved" },
  ]);
});

test("an inbox item stays under the pointer while others come and go", async () => {
  const { home, needs } = await askingRun();
  const asking = (need, updatedAt) => ({ run: "job", question: { need, kind: "reply", text: need }, updatedAt });
  const read = asking(needs[0], "2026-01-01T00:00:00Z");
  fillInbox(home, { 1: read, 2: {} });
  const { page } = await visit(home, "#/inbox", { viewport: { width: 1360, height: 1200 } });
  const item = (number) => page.getByRole("article", { name: `acme/shop#${number}` });
  const box = await button(item(1), "Approve reply").boundingBox();
  fillInbox(home, { 1: read, 2: { state: "done" }, 3: asking(needs[1], "2026-02-01T00:00:00Z") });
  await item(3).waitFor();
  expect(await item(2).textContent()).toContain("no longer waits");
  expect(await button(item(1), "Approve reply").boundingBox()).toEqual(box);
  await page.mouse.click(box.x + 5, box.y + 5);
  await item(1).waitFor({ state: "detached" });
  expect((await home.json("runs", "show", "job")).decisions).toMatchObject([{ need: needs[0] }]);
});

test("a question that is answered in a terminal keeps its place, and the answer is shown", async () => {
  const { home, needs } = await askingRun();
  const { page } = await visit(home, "#/runs");
  const first = button(page.getByRole("group", { name: needs[0] }), "Approve");
  await first.waitFor();
  await home.ok("approve", "job", needs[0], "--note", "Well put.");
  await page.getByText("Test approved: Well put.").waitFor();
  expect(await first.isDisabled()).toBe(true);
});

test("a plan that changes by way of a typo must be read again", async () => {
  const { home } = workspace({ api: "" });
  const { planFile } = await planned(home, "Change the api.", undefined);
  const plan = JSON.parse(fs.readFileSync(planFile, "utf8"));
  const { page } = await visit(home, "#/runs");
  await button(page, "Approve plan").waitFor();
  fs.writeFileSync(planFile, "{ typo");
  await page.getByRole("alert").waitFor();
  fs.writeFileSync(planFile, JSON.stringify({ ...plan, title: "Changed" }));
  await button(page, "Read it again").waitFor();
  expect(await button(page, "Approve plan").count()).toBe(0);
});

test("a run waits again after an edit to its runner's script, until it is finished", async () => {
  const { home } = await scriptRun();
  const { page } = await visit(home, "#/runs");
  await page.getByText("Approved by Test").waitFor();
  home.append("agent.sh", "# more\n");
  await button(page, "Read it again").click();
  await button(page, "Approve plan").click();
  await page.getByText("Approved by Test").waitFor();

  await home.ok("run", "job", "--runner", "scripted");
  home.append("agent.sh", "# more\n");
  home.write({ "contexts.yml": home.read("contexts.yml").replace("'true'", "never-ran") });
  await page.reload();
  await page.getByText("contexts runs clean job").waitFor();
  expect(await page.locator(".commands").textContent()).not.toContain("never-ran");
});

test("a gate that is denied on the page sends its note to a fixer", async () => {
  const { home, needs } = await askingRun();
  const { page } = await visit(home, "#/runs");
  const question = page.getByRole("group", { name: needs[0] });
  await question.getByRole("textbox").fill("Say basket.");
  await button(question, "Deny").click();
  await page.getByText("Test denied: Say basket.").waitFor();
  await home.run("run", "job");
  expect((await home.ok("runs", "logs", "job", "fix-cart", "--show-prompt")).stdout).toContain("Say basket.");
});
