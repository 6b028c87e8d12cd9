import { expect, test } from "vitest";
import { inboxProject, reply, until } from "../support/inbox.js";
import { visit } from "./visit.js";

test("a running inbox posts the reply that is approved on the page, where its run leads", async () => {
  const { home, github, script, start } = await inboxProject();
  const text = "Run this:\n\n```sh\nnpm test\n```";
  github.public.push("acme/shop");
  script(reply(text));
  const issue = github.open("ann", "@agent how?");
  await start(/github-scan:human/);
  const { page } = await visit(home, "#/runs");
  expect(await page.locator(".need pre").textContent()).toBe(text);
  await page.getByRole("link", { name: "See acme/shop#1 in the inbox" }).click();
  await page.getByRole("button", { name: "Approve reply" }).press("Enter");
  await until(() => issue.labels().includes("github-scan:done"));
  expect(issue.replies()).toEqual([expect.stringContaining(text)]);
  await page.getByRole("link", { name: "the reply" }).waitFor();
});

test("a card shows what was asked and what GitHub refused, beside one whose run is damaged", async () => {
  const { home, github, pollOnce } = await inboxProject();
  const { page } = await visit(home, "#/inbox");
  await page.getByText("It is set up to watch acme/shop.").waitFor();
  expect((await home.run("inbox", "status")).stdout).toContain("to watch acme/shop");

  github.public.push("acme/shop");
  github.open("ann", "@agent tabs or spaces?");
  github.open("ann", "@agent and in YAML?");
  await pollOnce();
  const { items } = await home.json("inbox", "status");
  const [refused, damaged] = items.toSorted((a, b) => a.id.localeCompare(b.id));
  await home.ok("approve", refused.run, refused.question.need);
  home.write({ [`.git/contexts/runs/${damaged.run}/run.json`]: "{" });
  github.fail(/^POST .*comments/, { status: 422 });
  await pollOnce();

  await page.reload();
  const card = page.getByRole("article", { name: refused.id });
  expect(await card.getByRole("figure", { name: "What was asked" }).textContent()).toContain("tabs or spaces?");
  expect(await card.getByRole("figure", { name: "What was not sent" }).textContent()).toContain("Use tabs.");
  const other = page.getByRole("article", { name: damaged.id });
  expect(await other.getByRole("alert").textContent()).toContain("not valid JSON");
  expect(await other.getByRole("button").count()).toBe(0);
  const { stdout } = await home.run("inbox", "status");
  expect(stdout).toMatch(/asked:\n.*tabs or spaces\?/);
  expect(stdout).toMatch(/not sent:\n.*Use tabs\./);
  expect(stdout).toContain("not valid JSON");
});
