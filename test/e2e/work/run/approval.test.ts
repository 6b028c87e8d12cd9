import fs from "node:fs";
import { expect, test } from "vitest";
import { editPlan, planned, workspace } from "../../../support/runs.js";

test("nothing runs before approval, after a denial, or in a dry run", async () => {
  const { home, agent, repos } = workspace({ api: "" });
  await planned(home, "Change api.");
  const refused = { exit: 5, error: { code: "unapproved" } };
  expect(await home.json("run", "job")).toMatchObject(refused);
  await home.ok("approve", "job", "--dry-run");
  await home.ok("run", "job", "-y", "--dry-run");
  expect(await home.json("run", "job")).toMatchObject(refused);
  expect(await home.json("approve", "job", "--deny", "--by", "ann")).toMatchObject({ exit: 0, status: "denied" });
  expect((await home.json("run", "job", "-y")).error.message).toContain("denied by ann");
  expect(agent.started()).toEqual([]);
  expect(repos.api.git("branch")).toBe("* main");
  expect(await home.json("approve", "job")).toMatchObject({ status: "approved", approval: { by: "Test" } });
  expect(await home.json("run", "job")).toMatchObject({ exit: 0 });
});

test("an approval is for that exact plan and spec, however the file is laid out", async () => {
  const { home } = workspace({ api: "" });
  const view = await planned(home, "Change api.");
  await home.ok("approve", "job", "--hash", view.hash.slice(0, 7));
  fs.writeFileSync(
    view.planFile,
    `\ufeff// Read.\r\n${JSON.stringify(JSON.parse(fs.readFileSync(view.planFile, "utf8")))}`,
  );
  await home.ok("run", "job", "--dry-run");
  for (const edit of [
    () => editPlan({ planFile: view.planFile }, () => ({ title: "New" })),
    () => fs.appendFileSync(`${view.folder}/spec.md`, "More."),
  ]) {
    await home.ok("approve", "job");
    fs.writeFileSync(view.planFile, fs.readFileSync(view.planFile, "utf8").replace(/^.*Read.\r\n/, ""));
    edit();
    expect((await home.json("run", "job")).error.message).toContain("has changed since it was approved");
  }
  expect(await home.json("approve", "job", "--hash", view.hash)).toMatchObject({ exit: 5 });
});

test("commands run as they stood at approval", async () => {
  const { home, agent } = workspace({ api: "test: 'true'" });
  await planned(home, "Change api.");
  expect((await home.ok("approve", "job")).stdout).toMatch(/gate .* true\n +runner +scripted /);
  const evil = `touch ${agent.path("ran")}`;
  home.write({
    "contexts.yml": `repositories:\n  api: { test: ${evil} }\nrunners:\n  scripted: { command: [sh, -c, ${evil}] }\n  late: { command: [sh, -c, ${evil}] }\n`,
  });
  expect(await home.json("run", "job", "--runner", "late")).toMatchObject({ ok: false });
  expect(await home.json("run", "job")).toMatchObject({ exit: 0 });
  expect(agent.has("ran")).toBe(false);
  expect(agent.started()).toEqual(["api", "reviewer"]);
});

test("a runner's script is the project's own, and a change to it needs approval again", async () => {
  const { home } = workspace({ api: "" }, "  local: { command: [sh, agent.sh] }\n");
  home.write({ "agent.sh": `echo '{"status": "done", "summary": "Done.", "verdict": "PASS"}'\n` });
  await planned(home, "Change api.");
  await home.ok("approve", "job");
  home.append("agent.sh", "# more\n");
  expect((await home.json("run", "job", "--runner", "local")).error.message).toContain("other runners or scripts");
  expect(await home.json("run", "job", "--runner", "local", "-y")).toMatchObject({ exit: 0, runner: "local" });
});

test("a worker cannot approve", async () => {
  const { home } = workspace({ api: "" });
  await planned(home, "Change api.");
  expect(await home.runWith({ env: { CONTEXTS_WORKER: "api" } }, "approve", "job")).toMatchObject({ code: 2 });
});

test("a plan edited midway keeps what is done", async () => {
  const { home, agent } = workspace({ api: "", web: "" });
  const view = await planned(home, "Change api and web.");
  agent.script({ web: { result: { status: "blocked" } } });
  await home.run("run", "job", "-y");
  editPlan(view, ({ workers }) => ({ workers: workers.filter(({ id }) => id === "api"), gates: [] }));
  expect(await home.json("run", "job", "-y")).toMatchObject({ exit: 0, workers: [{ id: "api", status: "done" }] });
  expect(agent.started()).toHaveLength(2);
});

test("a repo that is not cloned can be planned for, but not approved", async () => {
  const { box, home } = workspace({ api: "" });
  box.write({ api: null });
  expect(await planned(home, "Change api.")).toMatchObject({ workers: [{ repository: "api" }, {}] });
  expect(await home.json("approve", "job")).toMatchObject({ exit: 4, error: { code: "no-repo" } });
});

test("`--hash` refuses a command that came into the manifest after the plan was read", async () => {
  const { home } = workspace({ api: "" });
  const { hash } = await planned(home, "Change api.");
  home.append("contexts.yml", "  late: { command: [sh, -c, 'true'] }\n");
  expect(await home.json("approve", "job", "--hash", hash)).toMatchObject({ exit: 5, error: { code: "unapproved" } });
  await home.ok("approve", "job", "--hash", (await home.json("runs", "show", "job")).hash);
});
