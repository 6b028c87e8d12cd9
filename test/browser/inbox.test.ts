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
