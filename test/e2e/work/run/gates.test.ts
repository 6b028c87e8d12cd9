import { expect, test } from "vitest";
import { merged, ownedRepo, planned, statuses, workspace } from "../../../support/runs.js";

const tries = ({ gates }) => gates.flatMap(({ command, attempts }) => (command ? attempts.length : []));
const blocking = (description, place) => ({ severity: "blocking", description, ...place });

test("a failed gate sends a fixer with the end of its output, whatever the agent says of its tests", async () => {
  const { home, agent } = workspace({ api: "test: 'seq 100000; test -e fixed'" });
  await planned(home, "Change api.");
  agent.script({ api: { result: { tests: ["All pass."], verdict: "GREEN" } }, fixer: { write: { fixed: "" } } });
  const view = await home.json("run", "job", "-y");
  expect(view.exit).toBe(0);
  expect(tries(view)).toEqual([2]);
  expect(agent.started()).toEqual(["api", "fix-api", "reviewer"]);
  const { prompt } = agent.calls()[1];
  expect(prompt).toMatch(/exited with code 1[^]*\n100000\n/);
  expect(prompt.length).toBeLessThan(12_000);
});

test("a gate sees what git holds, and not the ignored files that an agent left", async () => {
  const { home, agent, repos } = workspace({ api: "test: test -e built" }, "orchestration: { maxFixRounds: 0 }\n");
  repos.api.commit({ ".gitignore": "built\n" });
  await planned(home, "Change api.");
  agent.script({ api: { write: { built: "" } } });
  expect(await home.json("run", "job", "-y")).toMatchObject({ exit: 5, needsHuman: [{ kind: "gate" }] });
  expect(agent.started()).toEqual(["api"]);
});

test("after maxFixRounds a person is needed, whose commit on the run's branch is then tested", async () => {
  const { home, agent, repos } = workspace({ api: "test: test -e fixed" });
  await planned(home, "Change api.");
  const view = await home.json("run", "job", "-y");
  expect(view.needsHuman).toMatchObject([{ kind: "gate", reason: expect.stringContaining("after 2 rounds") }]);
  expect(view.exit).toBe(5);
  expect(tries(view)).toEqual([3]);
  expect(statuses(view)).toEqual({ api: "done", "fix-api": "done", "fix-api-2": "done", reviewer: "skipped" });

  repos.api.git("switch", "-q", "contexts/job");
  repos.api.commit({ fixed: "" });
  expect(await home.json("run", "job")).toMatchObject({ exit: 0 });
  expect(agent.started().slice(3)).toEqual(["reviewer"]);
});

test("a gate that two units share sends a fixer to each", async () => {
  const check = "{ checks: [test -e src/cart/ok -a -e src/search/ok] }";
  const { home, agent } = await ownedRepo(`agents:\n  ann: ${check}\n  bob: ${check}\n`);
  await planned(home, "Change cart and search.");
  agent.script({ "fix-cart": { write: { "src/cart/ok": "" } }, "fix-search": { write: { "src/search/ok": "" } } });
  const view = await home.json("run", "job", "-y");
  expect(view.exit).toBe(0);
  expect(tries(view)).toEqual([2]);
  expect(merged(home)).toEqual(["src/cart/ok", "src/search/ok"]);
});

test("a passed gate runs again when a later fix touches its scope, and only then", async () => {
  const { home, agent } = workspace({ api: "test: test ! -e bug", web: "test: 'true'" });
  await planned(home, "Change api and web.");
  agent.script({
    tester: [{ result: { verdict: "RED", findings: [blocking("No paging.", { repository: "api" })] } }, {}],
    fixer: [{ write: { bug: "" } }, { sh: "rm bug" }],
  });
  const view = await home.json("run", "job", "-y");
  expect(view.exit).toBe(0);
  expect(tries(view)).toEqual([3, 1]);
  expect(agent.started().slice(2)).toEqual(["integrator", "tester", "fix-api", "fix-api-2", "integrator", "tester"]);
  expect(agent.calls()[4].prompt).toContain("No paging.");
});

test("a verifier challenges blocking findings first, and only the real ones reach a fixer", async () => {
  const { home, agent } = await ownedRepo();
  await planned(home, "Change cart and search, with a migration.");
  const findings = [blocking("Imagined.", { file: "src/cart/main.txt" }), blocking("Real.", { file: "src/search/a" })];
  const verdicts = (...real) => ({
    print: JSON.stringify({ verdicts: real.map((one, index) => ({ index, real: one })) }),
  });
  agent.script({
    reviewer: { result: { verdict: "BLOCKED", findings } },
    verifier: [verdicts(false, true), verdicts(false, false)],
  });
  expect(await home.json("run", "job", "-y")).toMatchObject({ exit: 0 });
  const later = agent.calls().slice(4);
  expect(later.map(({ archetype }) => archetype)).toEqual(["reviewer", "verifier", "fixer", "reviewer", "verifier"]);
  expect(later[2]).toMatchObject({ worker: "fix-search", prompt: expect.stringContaining("Real.") });
  expect(later[2].prompt).not.toContain("Imagined.");
});

test("a worker is asked to end in one way", async () => {
  const { home, agent } = workspace({ api: "" });
  await planned(home, "Change api.");
  await home.ok("run", "job", "-y");
  const [{ prompt }] = agent.calls();
  expect(prompt).toContain("Your last line is your report, as one JSON object");
  expect(prompt).not.toContain("under these headings");
});

test("a finding that the verifier passes over stands, and a verdict that stays adverse needs a person", async () => {
  const { home, agent } = workspace({ api: "" }, "orchestration: { maxFixRounds: 1 }\n");
  await planned(home, "Change api.");
  agent.script({ reviewer: { result: { verdict: "PASS", findings: [blocking("Leaks.")] } } });
  const view = await home.json("run", "job", "-y");
  expect(view).toMatchObject({ exit: 5, needsHuman: [{ kind: "gate", worker: "reviewer", details: ["Leaks."] }] });
  expect(view.gates).toMatchObject([{ worker: "reviewer", status: "failed" }]);
  expect(agent.calls().filter(({ archetype }) => archetype === "fixer")).toHaveLength(1);
});

test("a warning fails without stopping the run, and a manual check waits for a person until the end", async () => {
  const { home, agent } = workspace({ api: "test: 'false'" });
  const manual = { id: "looks", criterion: "It looks right", verificationMethod: "manual_check", gateType: "blocking" };
  await planned(home, "Change api.", ({ gates }) => ({ gates: [{ ...gates[0], gateType: "warning" }, manual] }));
  expect(await home.json("run", "job", "-y")).toMatchObject({
    exit: 5,
    needsHuman: [{ kind: "approval", gate: "looks" }],
  });
  await home.ok("approve", "job", "--deny");
  expect(await home.json("run", "job")).toMatchObject({ exit: 5 });
  await home.ok("approve", "job", "--by", "ann");
  const { exit, gates } = await home.json("run", "job");
  expect(exit).toBe(0);
  expect(agent.started()).toEqual(["api", "reviewer"]);
  expect(gates).toMatchObject([{ status: "failed" }, { status: "passed", evidence: "approved by ann" }]);
});

test("`setup` readies every worktree, and its failure stops the worker before its agent", async () => {
  const { home, agent, repos } = workspace({ api: "setup: cp seed deps, test: test -e deps" });
  repos.api.commit({ ".gitignore": "deps\n" });
  await planned(home, "Change api.");
  const { needsHuman } = await home.json("run", "job", "-y");
  expect(needsHuman[0].reason).toMatch(/^`cp seed deps` exited[^]*seed/);
  expect(agent.started()).toEqual([]);
  repos.api.git("switch", "-q", "contexts/job");
  repos.api.commit({ seed: "" });
  agent.script({ api: { sh: "cp deps new" } });
  expect(await home.json("run", "job")).toMatchObject({ exit: 0 });
  expect(repos.api.has("new")).toBe(true);
});
