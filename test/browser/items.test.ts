import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.js";
import { visit } from "./visit.js";

const skill = (name) => [
  `skills/${name}/SKILL.md`,
  `---\nname: ${name}\ndescription: Helps with ${name}.\n---\nDo it.\n`,
];

test("among 1,000 skills, an edited, a held, a private and a user-level item each say what they are", async () => {
  const box = sandbox();
  box.github("acme/kit", {
    ...Object.fromEntries(Array.from({ length: 1000 }, (_, n) => skill(`s${n}`))),
    ".claude-plugin/plugin.json": JSON.stringify({ name: "kit" }),
    ".mcp.json": JSON.stringify({ mcpServers: { db: { command: "db-server", args: ["--read-only"] } } }),
  });
  box.github("me/notes", Object.fromEntries([skill("notes")]));
  box.github("me/everywhere", Object.fromEntries([skill("everywhere")]));
  const project = box.repo("project", { "contexts.yml": "tools: [claude]\n" });
  await project.ok("add", "acme/kit", "--only", "skill", "mcp");
  await project.ok("add", "me/notes", "--private");
  await project.ok("add", "me/everywhere", "-g", "--tool", "claude");
  project.append(".claude/skills/s7/SKILL.md", "Then lint.\n");
  const { page } = await visit(project, "#/items");
  await page.getByRole("link", { name: "Need attention 2" }).click();
  await page.getByRole("option", { name: "s7 modified" }).click();
  await page.getByText("Then lint.").waitFor();
  await page.getByText(/\d+ in every session/).waitFor();
  await page.getByRole("option", { name: "db held" }).click();
  await page.getByText("db-server --read-only").waitFor();
  await page.getByText("contexts sync --allow-run").waitFor();

  await page.getByRole("link", { name: "All 1,003" }).click();
  expect(await page.getByRole("option").count()).toBeLessThan(100);
  await page.getByLabel("Filter items").fill("private");
  await page.getByRole("option", { name: "notes private" }).waitFor();
  await page.getByLabel("Filter items").fill("user-level");
  await page.getByRole("option", { name: "everywhere user-level" }).waitFor();
});
