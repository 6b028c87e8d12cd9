import fs from "node:fs";
import { expect, test } from "vitest";
import { proposingRun, scriptRun } from "../../../support/pending-approvals.js";
import { ownedRepo, planned } from "../../../support/runs.js";

const refused = { exit: 5, error: { code: "unapproved" } };

test("a yes to a proposal approves no boundary or command that came in meanwhile", async () => {
  const { home, agent } = await ownedRepo();
  await planned(home, "Change the cart.");
  agent.script({ cart: { result: { spawn: [{ name: "docs", brief: "Document it.", inScope: false }] } } });
  const { hash, needsHuman } = await home.json("run", "job", "-y");
  const setup = `touch ${agent.path("ran")}`;
  home.append("contexts.yml", `agents:\n  ann: { allow: ["**"] }\norchestration: { setup: ${setup} }\n`);
  for (const args of [[], [needsHuman[0].id, "--hash", hash]]) {
    expect(await home.json("approve", "job", ...args)).toMatchObject(refused);
  }
  expect((await home.run("run", "job")).stderr).toContain("contexts approve job --plan");
  expect(agent.has("ran")).toBe(false);

  expect((await home.ok("approve", "job", "--plan", "--dry-run")).stdout).toMatch(/setup .*touch .*cart .*\*\*/s);
  expect(await home.json("approve", "job", "--plan")).toMatchObject({ decided: [], needsHuman });
  await home.ok("approve", "job");
  await home.ok("run", "job");
  expect(agent.has("ran")).toBe(true);
});

test("a proposal for a new unit shows its commands, and a yes covers only those", async () => {
  const { home, view, editManifest } = await proposingRun({ repository: "web" });
  expect((await home.ok("runs", "show", "job")).stdout).toMatch(/may write `.*command `echo ready`.*command `true`/s);
  editManifest("echo ready", "echo other");
  expect(await home.json("approve", "job")).toMatchObject(refused);
  expect((await home.run("run", "job")).stdout).toContain("command `echo other`");
  expect(await home.json("approve", "job", "--hash", view.hash)).toMatchObject(refused);
  await home.ok("approve", "job", "--hash", (await home.json("runs", "show", "job")).hash);
});

test("a proposal can be denied whatever has changed", async () => {
  const { home, editManifest } = await proposingRun();
  editManifest("api: { ", "api: { setup: 'false'");
  await home.ok("approve", "job", "--deny");
  expect(await home.json("run", "job")).toMatchObject({ status: "done", decisions: [{ answer: "denied" }] });
});

test.each([
  ["its runner's script is edited", (home) => home.append("agent.sh", "# more\n")],
  ["its approved plan is lost", (home) => fs.rmSync(home.path(".git/contexts/runs/job/terms.json"))],
])("a run waits again once %s", async (_, change) => {
  const { home } = await scriptRun();
  change(home);
  const view = await home.json("runs", "show", "job");
  expect(view.status).toBe("waiting");
  expect(view.approval).toBeUndefined();
  expect((await home.json("runs")).runs[0].status).toBe("waiting");
  expect(await home.json("approve", "job", "--hash", view.hash)).toMatchObject({ status: "approved" });
});

test("a finished run shows its approved plan, whatever becomes of the project's files", async () => {
  const { home } = await scriptRun();
  const { commands, hash } = await home.json("run", "job", "--runner", "scripted");
  home.append("agent.sh", "# more\n");
  for (const manifest of [home.read("contexts.yml").replace("'true'", "never"), "repositories: ["]) {
    home.write({ "contexts.yml": manifest });
    expect(await home.json("runs", "show", "job")).toMatchObject({ status: "done", commands, hash });
    await home.ok("runs", "report", "job");
  }
});
