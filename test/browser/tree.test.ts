import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { writeTree } from "../bench/tree-fixture.js";
import { acme } from "../support/acme-tree.js";
import { sandbox } from "../support/sandbox.js";
import { visit } from "./visit.js";

const listed = (page) => page.getByRole("listbox", { name: "Nodes", exact: true }).locator(".clip").allTextContents();
const tileOf = (page, title) => page.locator(`.tile[title^="${title},"]`);

test("the map sizes and colours nodes, draws soft links, and lights what an agent reads", async () => {
  const { page } = await visit((await acme()).project, "#/tree");
  const look = (title) =>
    tileOf(page, title).evaluate((tile) => ({
      area: tile.clientWidth * tile.clientHeight,
      colour: getComputedStyle(tile).backgroundColor,
    }));
  const [refunds, webhooks, events] = [await look("Refunds"), await look("Webhooks"), await look("Events")];
  expect(refunds.area / webhooks.area).toBeCloseTo(2, 0);
  expect(refunds.colour).toBe(webhooks.colour);
  expect(refunds.colour).not.toBe(events.colour);

  await page.getByRole("complementary").getByRole("link", { name: "finance" }).click();
  await page.getByText("services/payments/ledger/**", { exact: true }).first().waitFor();
  await expect.poll(() => listed(page)).toEqual(expect.arrayContaining(["Acme engineering", "Ledger", "Tax"]));
  await expect.poll(() => tileOf(page, "Ranking").getAttribute("class")).toContain("dim");
  expect(await tileOf(page, "Tax").getAttribute("class")).not.toContain("dim");

  await tileOf(page, "Payments").click();
  await page.getByText("# Payments").waitFor();
  expect(await page.locator(".map .to").count()).toBe(2);
  expect(await page.locator(".map .from").count()).toBe(1);
});

test("a tree repo opens on its tree, where search finds names and text, and text stays text", async () => {
  const repo = sandbox().repo("tree", {
    "NODE.md": "---\nowners: [ana]\n---\n# Root\n",
    "fish.md": "# Zebrafish\n",
    "odd.md": "---\ntitle: <b>Odd</b>\u202e\nowners: [bo]\n---\nMind the zebras.\n",
  });
  const { page } = await visit(repo, "", { colorScheme: "dark" });
  await page.getByText("3 nodes").waitFor();
  await page.keyboard.type("/zebra");
  await expect.poll(() => listed(page)).toEqual(["Zebrafish", "<b>Odd</b>‹U+202E›"]);
  await page.getByRole("link", { name: "bo 1" }).click();
  await expect.poll(() => listed(page)).toEqual(["<b>Odd</b>‹U+202E›"]);
});

test("a large tree folds into readable tiles, which the keyboard moves between and opens", async () => {
  const repo = sandbox().repo("large");
  writeTree(repo.root, 1000);
  const { page } = await visit(repo);
  await page.getByText("1,000 nodes").waitFor();
  expect(await page.locator(".tile").count()).toBeLessThan(300);
  const chosen = page.locator(".tile[aria-selected=true]");
  const depth = () => page.getByRole("navigation", { name: "Zoom" }).getByRole("link").count();

  await page.locator(".map").press("ArrowDown");
  const first = await chosen.boundingBox();
  await page.keyboard.press("ArrowRight");
  await expect.poll(async () => (await chosen.boundingBox()).x).toBeGreaterThan(first.x + first.width);
  await page.keyboard.press("Enter");
  await expect.poll(depth).toBe(2);
  await page.keyboard.press("Escape");
  await expect.poll(depth).toBe(1);
});

test("search lists every match and marks the word, and `context` counts those it leaves out", async () => {
  const notes = Array.from({ length: 60 }, (_, n) => [
    `notes/n${n}.md`,
    `# Note ${n}\n\n${"Other words. ".repeat(40)}It retries.\n`,
  ]);
  const repo = sandbox().repo("tree", {
    "NODE.md": "# Root\n",
    "notes/NODE.md": "# Notes\n",
    "retry.md": "# Retry\n",
    ...Object.fromEntries(notes),
  });
  const { page } = await visit(repo, "#/tree?q=retry");
  await page.getByText("61 of 63 nodes").waitFor();
  await page.getByRole("listbox", { name: "Nodes", exact: true }).getByText("Note 0").click();
  await page.getByRole("complementary").locator("mark", { hasText: "retries" }).waitFor();
  expect((await repo.ok("context", "--query", "retry")).stderr).toContain("left out 60 weaker matches");
});

test("an agent's panel gives the terms of its contract, and search says that it is limited", async () => {
  const { project } = await acme();
  const terms = "{ tag: review, requires: [finance], checks: [npm test], allow_until_first_merge: [/wiring.json] }";
  appendFileSync(`${project.root}/contexts.yml`, `agents:\n  payments: ${terms}\n`);
  const { page } = await visit(project, "#/tree?agent=payments&q=ranking");
  const panel = page.getByRole("complementary");
  const section = (name) => panel.locator("section", { has: page.getByRole("heading", { name }) });
  await section("Only until its first merge").getByText("/wiring.json").waitFor();
  expect(await section("May write").textContent()).not.toContain("wiring");
  expect(await panel.getByRole("definition").allTextContents()).toEqual(["review", "finance"]);
  await section("Checks").getByText("npm test").waitFor();
  await section("Closed").getByText("services/payments/ledger/**", { exact: true }).waitFor();
  await page.getByText("1 more outside the filter").waitFor();
  await page.getByRole("link", { name: "Only what payments reads" }).click();
  await expect.poll(() => listed(page)).toEqual(["Ranking"]);
});

test("a narrow window lists an owner's nodes, and a node shows its faults", async () => {
  const repo = sandbox().repo("tree", {
    "NODE.md": "---\nowners: [ana]\n---\n# Root\n",
    "odd.md": "---\nsoft_links: [/gone.md]\nowners: {bo: 1}\n---\n# Odd\n",
  });
  const { page } = await visit(repo, "#/tree?owner=ana", { viewport: { width: 960, height: 800 } });
  await page.getByRole("listbox", { name: "Nodes", exact: true }).getByText("Odd").click();
  await page.getByText("/gone.md leads to no node").waitFor();
  await page.getByText("Unreadable, so inherited").waitFor();
  expect(await tileOf(page, "Odd").getAttribute("title")).toContain("owners unreadable");
});

test("with only CODEOWNERS, search finds instruction files, which have their rule's owner", async () => {
  const repo = sandbox().repo("plain", { CODEOWNERS: "/api/ @ana\n", "api/AGENTS.md": "Mind the zebras.\n" });
  repo.commit();
  const { page } = await visit(repo, "#/tree?q=zebra");
  await expect.poll(() => listed(page)).toEqual(["api/AGENTS.md"]);
  expect(await tileOf(page, "api/AGENTS.md").getAttribute("title")).toContain("ana");
});

test("an agent's locked code needs approval, and is not listed as plainly writable", async () => {
  const box = sandbox();
  box.github("acme/tree", {
    "NODE.md": "---\nowners: [ana]\npaths: [web]\n---\n# Web\n",
    "pay/NODE.md": "---\nowners: [ana]\npaths: [pay]\ndecisionLocksCode: true\n---\n# Pay\n",
  });
  const project = box.repo("project", { "web/a": "", "pay/a": "" });
  await project.ok("add", "acme/tree");
  const { page } = await visit(project, "#/tree?agent=ana");
  const section = (name) => page.locator("section", { has: page.getByRole("heading", { name, exact: true }) }).last();
  await expect.poll(() => section("Only with approval").textContent()).toContain("pay");
  expect(await section("May write").textContent()).toContain("web/**");
  expect(await section("May write").textContent()).not.toContain("pay/**");
});
