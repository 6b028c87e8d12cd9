import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { expect, test, vi } from "vitest";
import { plan } from "../../../core/ops/plan.js";
import { ownedRepo, waitFor, workspace } from "../../support/runs.js";
import { PROGRAM, PROGRAM_ARGS } from "../../support/sandbox.js";

const REPOS = { api: "test: 'true', hints: [endpoint]", web: "dependsOn: api" };
const TESTED = { criterion: "It answers", verificationMethod: "unit_test", gateType: "blocking", command: "true" };
const BRIEF = { brief: { goal: "Add a ping", successCriteria: ["It answers"] }, units: ["api"], gates: [TESTED] };

function planned(result, request = "I need a ping") {
  const { home, agent, ...rest } = workspace(REPOS);
  agent.script({ planner: [result].flat().map((one) => ({ result: one })) });
  return { home, agent, ...rest, made: home.json("plan", "--prompt", request) };
}

const idsOf = ({ workers }) => workers.map(({ id }) => id);

test("a small request is one task, which runs", async () => {
  const { home, agent, made } = planned({ ...BRIEF, usage: { inputTokens: 7, outputTokens: 3 } });
  const view = await made;
  expect(view).toMatchObject({ id: "add-a-ping", route: "task", gates: [TESTED], usage: { inputTokens: 7 } });
  expect(fs.readFileSync(`${view.folder}/logs/planner.1/prompt.md`, "utf8")).toContain("checks `true`");
  expect(await home.json("run", view.id, "-y")).toMatchObject({ exit: 0, status: "done" });
  expect(agent.started()).toEqual(["planner", "api"]);
});

test("the planner reads the tree in a copy that is thrown away", async () => {
  const { home, agent } = await ownedRepo("orchestration: { indexes: [INDEX.md] }\n", { "INDEX.md": "Start here." });
  const result = { goal: "Sort the cart", acceptanceCriteria: "It is sorted" };
  agent.script({
    planner: { write: { "src/cart/main.txt": "spoilt" }, sh: "cp src/search/main.txt $RUNNER_FOLDER", result },
  });
  const before = home.state();
  const view = await home.json("plan", "--prompt", "I need the cart sorted");
  expect(idsOf(view)).toEqual(["cart", "reviewer"]);
  expect(view.gates.at(-1)).toMatchObject({ criterion: "It is sorted", worker: "reviewer" });
  const [{ prompt, cwd }] = agent.calls();
  expect(prompt).toMatch(/Start here\.[^]*Rules of Cart\./);
  expect(agent.read("main.txt")).toBe("search\n");
  expect(home.state()).toEqual(before);
  expect(fs.existsSync(cwd)).toBe(false);
  expect(home.git("worktree", "list").split("\n")).toHaveLength(1);
});

test("a risk or a second unit makes a graph, whatever the planner proposes", async () => {
  const risky = await planned({ ...BRIEF, route: "task" }, "I need a ping without auth").made;
  expect(risky.route).toBe("graph");
  expect(idsOf(risky)).toEqual(["api", "integrator", "tester", "adversarial-reviewer"]);
  const wide = await planned({ ...BRIEF, route: "task", units: [{ id: "WEB", objective: "Call it" }, "api"] }).made;
  expect(wide.workers[1]).toMatchObject({ id: "web", dependsOn: ["api"], objective: "Call it" });
});

test("a command that is not the project's is not adopted, and what nothing verifies stops approval", async () => {
  const brief = { goal: "Ping", successCriteria: ["It answers.", "It is fast", "It is nice", "It looks right"] };
  const gates = [
    { ...TESTED, command: "touch ran" },
    { criterion: "It is nice", gateType: "warning" },
    { criterion: "It looks right", verificationMethod: "manual_check" },
  ];
  const { home, made } = planned({ ...BRIEF, brief, gates });
  const view = await made;
  expect(view.unverified).toEqual(["It answers.", "It is fast"]);
  expect(view.gates.flatMap(({ command }) => command ?? [])).toEqual(["true"]);
  expect(await home.json("approve", view.id)).toMatchObject({ exit: 5, error: { code: "unverified" } });
});

test("with no terminal, questions become assumptions or deferred decisions", async () => {
  const questions = [{ question: "Which path?", recommendedAnswer: "/ping" }, "Who is paged?"];
  const expected = { assumptions: ["Which path? /ping"], deferredDecisions: ["Who is paged?"] };
  expect((await planned({ ...BRIEF, questions }).made).brief).toMatchObject(expected);
  const { agent, made } = planned([{ questions }, BRIEF]);
  expect((await made).brief).toMatchObject(expected);
  expect(agent.calls()[1].prompt).toContain("Assume: /ping");
});

test("a person is asked one question at a time, and not without end", async () => {
  const { box, home, agent } = workspace(REPOS);
  const asking = (round) => ({
    result: { ...BRIEF, questions: [{ question: `Q${round}?`, recommendedAnswer: "yes" }, "Later?"] },
  });
  agent.script({ planner: [1, 2, 3, 4, 5, 6, 7].map(asking) });
  for (const entry of Object.entries({ ...box.env, CONTEXTS_WORKTREES: box.path("worktrees") })) vi.stubEnv(...entry);
  const ask = vi.fn(async ({ question }) => (question === "Q1?" ? "no" : ""));
  const { brief } = await plan({ cwd: home.root, prompt: "I need a ping", runner: "scripted", ask }).finally(
    vi.unstubAllEnvs,
  );
  expect(ask.mock.calls.map(([{ question }]) => question)).toEqual(["Q1?", "Q2?", "Q3?", "Q4?", "Q5?"]);
  expect(brief.inputs.map(({ value }) => value)).toEqual(["no", "yes", "yes", "yes", "yes"]);
  expect(brief).toMatchObject({ assumptions: ["Q6? yes"], deferredDecisions: ["Later?"] });
  expect(agent.calls()[1].prompt).toContain("Answer: no");
});

test("a missing or malformed answer is exit 5 with its log", async () => {
  const { box, home, agent } = workspace(REPOS);
  for (const [step, message] of [
    [{ print: "Done!" }, "no JSON object"],
    [{}, "neither a brief"],
    [{ result: { goal: 3 } }, "`brief.goal`"],
    [{ result: { ...BRIEF, units: ["billing"] } }, "`billing`"],
    [{ result: { questions: ["Why?"] } }, "only asked"],
    [{ result: BRIEF, exit: 1 }, "exited with code 1"],
  ]) {
    agent.script({ planner: step });
    const { code, stderr } = await home.runWith({ env: { TMPDIR: box.root } }, "plan", "--prompt", "I need a ping");
    expect(code).toBe(5);
    expect(stderr).toContain(message);
    expect(fs.readFileSync(/see `(.*?)`/.exec(stderr)[1], "utf8")).not.toBe("");
  }
  expect(home.has(".git/contexts/runs")).toBe(false);
});

test("an interrupt ends the planner and leaves nothing", async () => {
  const { home, agent, repos } = workspace(REPOS);
  agent.script({ planner: { sh: `test -f api/README.md && touch $RUNNER_FOLDER/begun; ${waitFor("never")}` } });
  const child = spawn(PROGRAM, [...PROGRAM_ARGS, "plan", "--prompt", "A ping"], { cwd: home.root, env: home.env });
  await agent.until("begun");
  child.kill("SIGINT");
  expect(await once(child, "close")).toEqual([130, null]);
  expect(repos.api.git("worktree", "list").split("\n")).toHaveLength(1);
  expect(home.has(".git/contexts/runs")).toBe(false);
});
