import { expect, test } from "vitest";
import { acme } from "../support/acme-tree.js";
import { sandbox } from "../support/sandbox.js";
import { installed, MINE, offering, team } from "../support/team-project.js";
import { visit } from "./visit.js";

const heading = (page) => page.locator("h1").textContent();

test("a target shows its layers, its drift and another tag, and hidden characters show", async () => {
  const { project } = await acme();
  project.append("services/payments/AGENTS.md", "<img src=x onerror=alert(1)> a\u202eb\u{e0041} 👩‍💻 ⚠️\n");
  const { page } = await visit(project);
  await page.getByRole("link", { name: "Need attention 1" }).click();
  await expect.poll(() => heading(page)).toBe("services/payments");
  await page.getByRole("link", { name: "payments/NODE.md" }).waitFor();
  expect(await page.locator(".patch .added").textContent()).toBe("<img src=x onerror=alert(1)> aU+202EbU+E0041 👩‍💻 ⚠️");
  expect(await page.locator("main img").count()).toBe(0);

  await page.getByRole("link", { name: "Beside review" }).click();
  await page.locator("ins", { hasText: "# Reviewing payments" }).waitFor();
  await page.reload();
  await page.locator("ins", { hasText: "# Reviewing payments" }).waitFor();

  await project.ok("install", "--force");
  await page.getByRole("button", { name: "Refresh" }).click();
  await page.getByText("No drift, and all within budget").waitFor();
});

test("an edited local layer shows as what a sync would change", async () => {
  const { project } = await installed({
    "notes.md": MINE,
    "contexts.yml": "local:\n  .: { context_source: notes.md }\n",
  });
  project.append("notes.md", "Then lint.\n");
  const { page } = await visit(project);
  expect(await page.locator(".patch .added").textContent()).toBe("Then lint.");
  await page.getByText("Run contexts sync").last().waitFor();
  await page.getByRole("listitem").filter({ hasText: "local:notes.md" }).waitFor();
});

const partsOf = (page) => page.getByRole("list", { name: "Loaded text" }).getByRole("listitem").allTextContents();
const having = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test("any path shows what a tool loads from the root down, with no lock too", async () => {
  const { project } = team({ "api/v1/AGENTS.md": MINE, ".github/CODEOWNERS": "/api/ @ana\n" });
  const { page } = await visit(project, "#/context?tool=codex");
  await page.getByLabel("Any path").fill("api/v1/new.c");
  await page.keyboard.press("Enter");
  const own = /api\/v1\/AGENTS.md.*hand-written.*ana.*Run make first/s;
  await expect.poll(() => partsOf(page)).toEqual(having(own));

  await project.ok("add", "acme/team");
  await page.reload();
  await expect.poll(() => partsOf(page)).toEqual(having(/team:root.md.*Use tabs/s, /team:api.md.*Version/s, own));
  await page.getByRole("link", { name: /^gemini/ }).click();
  await expect.poll(() => page.url()).toContain("tool=gemini");
});

test("a project with only private sources shows their text, marked", async () => {
  const { project } = team();
  await project.ok("add", "acme/team", "--private");
  const { page } = await visit(project, "#/context?target=api&tool=claude");
  await expect.poll(() => partsOf(page)).toEqual(having(/team:root.md.*private/s, /team:api.md.*private/s));
});

test("beside an edit, the remedy for a deleted link mends both", async () => {
  const { project } = await installed();
  project.append("AGENTS.md", "An edit.\n");
  project.write({ "api/CLAUDE.md": null });
  const { page } = await visit(project, "#/context?target=api");
  const command = await page
    .getByRole("alert")
    .getByText(/^contexts /)
    .textContent();
  expect((await project.run("status")).stdout).toContain(`run \`${command}\``);
  await project.ok(...command.split(" ").slice(1));
  await project.ok("status");
});

test("an edited file that a text links to shows its diff and a remedy", async () => {
  const box = sandbox();
  box.github("acme/docs", { "contexts.yml": offering({ ".": "a.md" }), "a.md": "[More](b.md)\n", "b.md": "# B\n" });
  const project = box.repo("project");
  await project.ok("add", "acme/docs");
  project.append(".contexts/files/docs/b.md", "An edit.\n");
  const { page } = await visit(project, "#/context?show=troubled");
  expect(await page.locator(".patch .added").textContent()).toBe("An edit.");
  expect(await heading(page)).toBe(".contexts/files/docs/b.md");
  await page.getByRole("article").getByText("contexts install --force").waitFor();
  await project.ok("install", "--force");
  await project.ok("status");
});

test("the keyboard reaches a target among 500, and back undoes a click", async () => {
  const box = sandbox();
  box.github("acme/many", { "contexts.yml": "mappings:\n  p/*: { context_source: p.md }\n", "p.md": "# Package\n" });
  const project = box.repo(
    "many",
    Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`p/é${100 + n}/a.ts`, ""])),
  );
  await project.ok("add", "acme/many");
  const { page } = await visit(project);
  await page.getByText("# Package").waitFor();
  expect(await page.getByRole("option").count()).toBeLessThan(100);

  for (const key of ["Tab", "Enter", "Tab", "ArrowDown", "End"]) await page.keyboard.press(key);
  await expect.poll(() => heading(page)).toBe("p/é599");
  expect(await page.getByRole("option", { selected: true }).textContent()).toBe("p/é599");
  await page.keyboard.type("/E12");
  await expect.poll(() => page.getByRole("option").count()).toBe(10);
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  await expect.poll(() => heading(page)).toBe("p/é121");
  await page.getByRole("option", { name: "é125" }).click();
  await expect.poll(() => heading(page)).toBe("p/é125");
  await page.goBack();
  await expect.poll(() => heading(page)).toBe("p/é121");
});

test("where nothing is installed, each view names the next command", async () => {
  const { page, child } = await visit(sandbox().repo("empty"));
  await page.getByText("contexts add <source>").waitFor();
  await page.keyboard.press("3");
  await page.getByText("contexts init").waitFor();
  child.kill();
  await page.getByRole("button", { name: "Refresh" }).click();
  expect(await page.getByRole("alert").textContent()).toContain("The dashboard is not running");
});

test("the text of an unreachable source has an unknown owner", async () => {
  const box = sandbox();
  box.github("acme/tree", { "NODE.md": "---\nowners: [ana]\npaths: [web]\n---\n# Web\n" });
  const project = box.repo("project", { "web/a": "" });
  await project.ok("add", "acme/tree");
  box.write({ github: null, store: null, "project/.contexts/cache": null });
  const { page } = await visit(project, "#/context?target=web");
  const parts = () => page.getByRole("list", { name: "Loaded text" }).textContent();
  await expect.poll(parts).toContain("owner unknown");
  expect(await parts()).not.toContain("no owner");
});
