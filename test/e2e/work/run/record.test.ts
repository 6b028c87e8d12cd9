import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { planned, statuses, waitFor, workspace } from "../../../support/runs.js";
import { PROGRAM, PROGRAM_ARGS } from "../../../support/sandbox.js";

async function reportOf(home) {
  await home.ok("runs", "report", "job", "--out", "../report.html");
  const html = home.read("../report.html");
  return html.replaceAll(/<(style|script)>.*?<\/\1>|<[^>]*>/gs, " ").replaceAll(/\s+/g, " ");
}

test("a run whose process was killed shows nothing as running", async () => {
  const { home, agent } = workspace({ api: "" });
  agent.script({ api: { sh: `touch "$RUNNER_FOLDER/begun"; ${waitFor("go")}` } });
  await planned(home, "Change the api.", undefined);
  const options = { cwd: home.root, env: home.env, stdio: "ignore" } as const;
  const engine = spawn(PROGRAM, [...PROGRAM_ARGS, "run", "job", "-y"], options);
  await agent.until("begun");
  const live = await home.json("runs", "show", "job");
  engine.kill("SIGKILL");
  await once(engine, "close");
  agent.write({ go: "" });
  expect(statuses(live).api).toBe("running");
  const view = await home.json("runs", "show", "job");
  expect(view.status).toBe("interrupted");
  expect(statuses(view).api).toBe("pending");
  expect((await home.json("runs", "why", "job", "api")).course).toContain("Its last attempt ended badly: interrupted");
  expect(await reportOf(home)).toContain("api , attempt 1: interrupted");
});

test("a report keeps why an attempt failed, each question with its answer, and earlier findings", async () => {
  const { home, agent } = workspace({ api: "" });
  const findings = [
    { severity: "blocking", description: "It crashes" },
    { severity: "should-fix", description: "Name the limit" },
  ];
  agent.script({
    api: [
      { sh: 'echo "No quota for $SHOP_KEY" >&2', exit: 3 },
      { result: { status: "blocked", summary: "I need a choice", unresolved: ["Which currency?"] } },
      { write: { a: "a" } },
    ],
    reviewer: [{ result: { verdict: "BLOCKED", findings } }, { result: { verdict: "PASS" } }],
    verifier: { result: { verdicts: [{ index: 0, real: true }] } },
    fixer: { write: { a: "b" } },
  });
  await planned(home, "Change the api.\n\n## Acceptance criteria\n\n- It is safe", undefined);
  await home.runWith({ env: { SHOP_KEY: "open-sesame" } }, "run", "job", "-y");
  expect(await reportOf(home)).toMatch(/What is open.*exited with code 3: No quota for \[withheld\]/);
  await home.run("run", "job");
  await home.ok("run", "job", "--answer", "Use euros");
  const report = await reportOf(home);
  expect(report).toContain("attempt 1: exited with code 3: No quota for [withheld]");
  expect(report).toContain("should-fix: Name the limit");
  expect(report).toMatch(/answered api : I need a choice Which currency\? Test: Use euros/);
});

test("a report keeps what a gate printed before a fixer mended it", async () => {
  const { home, agent } = workspace({
    api: "test: 'test -f b || { echo Totals differ $((6 * 7)) $SHOP_KEY; exit 1; }'",
  });
  agent.script({ api: { write: { a: "a" } }, fixer: { write: { b: "b" } } });
  await planned(home, "Change the api.", undefined);
  await home.runWith({ env: { SHOP_KEY: "open-sesame" } }, "run", "job", "-y");
  expect(await reportOf(home)).toMatch(/attempt 1: .*exited with code 1 Totals differ 42 \[withheld\]/);
});

test("a report keeps a `should-fix` finding of a review that still blocks", async () => {
  const { home, agent } = workspace({ api: "" }, "orchestration: { maxFixRounds: 0 }\n");
  const findings = [
    { severity: "blocking", description: "It crashes" },
    { severity: "should-fix", description: "Name the limit" },
  ];
  agent.script({
    api: { write: { a: "a" } },
    reviewer: { result: { verdict: "BLOCKED", findings } },
    verifier: { result: { verdicts: [{ index: 0, real: true }] } },
  });
  await planned(home, "Change the api.\n\n## Acceptance criteria\n\n- It is safe", undefined);
  await home.run("run", "job", "-y");
  expect(await reportOf(home)).toMatch(/What is open.*It crashes.*should-fix: Name the limit/);
});
