import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { expect, test, vi } from "vitest";
import { merged, planned, statuses, workspace } from "../../../support/runs.js";
import { PROGRAM, PROGRAM_ARGS } from "../../../support/sandbox.js";
import { before } from "../../../support/team-project.js";

const HANGS = {
  write: { half: "" },
  sh: 'sleep 600 & echo $! > "$RUNNER_FOLDER/pid.new"; mv "$RUNNER_FOLDER/pid.new" "$RUNNER_FOLDER/pid"; wait',
};

/** A container's first process may leave a zombie unreaped. */
function isRunning(pid) {
  try {
    return (
      process.kill(pid, 0) && !(fs.existsSync("/proc") && / Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8")))
    );
  } catch {
    return false;
  }
}

const grandchildEnds = (agent) => vi.waitUntil(() => !isRunning(Number(agent.read("pid"))), { timeout: 20_000 });

/** A run in which `api` is done, and `web` hangs at its first attempt. */
async function hanging() {
  const world = workspace({ api: "", web: "dependsOn: api" });
  const { home, agent } = world;
  await planned(home, "Change api and web.");
  agent.script({ api: { write: { new: "" } }, web: [HANGS, { write: { whole: "" } }] });
  const child = spawn(PROGRAM, [...PROGRAM_ARGS, "run", "job", "-y"], { cwd: home.root, env: home.env });
  const exit = once(child, "exit");
  await agent.until("pid");
  return { ...world, child, exit };
}

test.each([
  ["prints nothing", { print: "" }, "malformed", "no result"],
  ["ends in prose", { print: '{"status": "done", "summary": "x"}\nAll done!' }, "malformed", "no result"],
  ["makes up a status", { result: { status: "great" } }, "malformed", "`status`"],
  ["fails", { exit: 3 }, "failed", "exited with code 3"],
])("a runner that %s needs a person, and nothing of it is merged", async (_, step, kind, reason) => {
  const { home, agent, repos } = workspace({ api: "" });
  await planned(home, "Change api.");
  agent.script({ api: { write: { new: "" }, ...step } });
  const view = await home.json("run", "job", "-y");
  expect(view).toMatchObject({ exit: 5, needsHuman: [{ kind, reason: expect.stringContaining(reason) }] });
  expect(merged(repos.api)).toEqual([]);
});

test("a time-out ends the whole process group", async () => {
  const { home, agent } = workspace({ api: "" }, "orchestration: { timeout: 3 }\n");
  await planned(home, "Change api.");
  agent.script({ api: HANGS });
  expect((await home.json("run", "job", "-y")).needsHuman).toMatchObject([{ reason: "timed out after 3 s" }]);
  await grandchildEnds(agent);
});

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 130],
  ["SIGKILL", null],
])("after %s no process is left, and `run` repeats no finished worker", async (signal, code) => {
  const { home, agent, repos, child, exit } = await hanging();
  child.kill(signal);
  expect((await exit)[0]).toBe(code);
  await grandchildEnds(agent);

  const view = await home.json("run", "job");
  expect(view.exit).toBe(0);
  expect(agent.started()).toEqual(["api", "web", "web", "integrator", "tester"]);
  expect(merged(repos.api)).toEqual(["new"]);
  expect(merged(repos.web)).toEqual(["whole"]);
});

test("a second engine is refused while the first is at work", async () => {
  const { home, agent, child, exit } = await hanging();
  expect(await home.json("run", "job")).toMatchObject({ exit: 1, error: { code: "busy" } });
  child.kill();
  await exit;
  expect(agent.started()).toEqual(["api", "web"]);
});

test("killed at any save of its record, a run ends the same, and no agent that had reported runs again", async () => {
  const { box, home, agent, repos } = workspace({ api: "test: test -e fixed" });
  const view = await planned(home, "Change api.");
  agent.script({ api: { sh: "echo line >> log" }, fixer: { sh: "echo line >> fixed" } });
  await home.ok("approve", "job");
  const recorded = () => JSON.parse(fs.readFileSync(`${view.folder}/run.json`, "utf8")).workers;
  /** Dies at the first save that would record progress, or the next. */
  const dies = (saves) =>
    `let left = ${saves}; fs.renameSync = (...later) => (left-- > 0 ? real(...later) : process.kill(process.pid, "SIGKILL"))`;

  let code = null;
  for (let saves = 0; code === null; saves++) {
    const reported = recorded().flatMap(({ id, result }) => (result ? id : []));
    const earlier = agent.started().length;
    ({ code } = await home.runWith(before(box, "renameSync", /run\.json$/, dies(saves)), "run", "job"));
    expect(
      agent
        .started()
        .slice(earlier)
        .filter((id) => reported.includes(id)),
    ).toEqual([]);
  }
  expect(statuses({ workers: recorded() })).toEqual({ api: "done", "fix-api": "done", reviewer: "done" });
  expect(code).toBe(0);
  expect(repos.api.git("show", "contexts/job:log", "contexts/job:fixed")).toBe("line\nline");
});
