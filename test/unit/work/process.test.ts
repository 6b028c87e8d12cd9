import { spawn } from "node:child_process";
import { describe, expect, test } from "vitest";
import { readLogTail } from "../../../core/work/process/log-tail.js";
import { runProcess } from "../../../core/work/process/run-process.js";
import { isRunning } from "../../support/runner-jobs.js";
import { REPO_ROOT, sandbox } from "../../support/sandbox.js";

const EXITED = { kind: "exited", code: 0 };
const PATIENCE = { timeout: 30_000 };

/** Ignores TERM, as does one child in its group and one in a group of its own. */
const STUBBORN = `
const { spawn } = require("node:child_process");
process.on("SIGTERM", () => {});
const start = (detached) => spawn("sh", ["-c", "trap '' TERM; echo $$ >> pids; exec sleep 60"], { detached });
require("node:fs").writeFileSync("pids", process.pid + "\\n");
start(false);
start(true);`;

function launchIn(box, command, changes = {}) {
  const log = box.path("logs/log");
  const { signal } = new AbortController();
  return { command, cwd: box.root, env: box.env, stdout: log, stderr: log, timeoutMs: 60_000, signal, ...changes };
}

async function stubbornPids(box) {
  const pids = () => (box.has("pids") ? box.read("pids").trim().split("\n") : []);
  await expect.poll(pids, PATIENCE).toHaveLength(3);
  return pids();
}

describe("runProcess", () => {
  test("writes both streams of a shell line to one fresh log, in order", async () => {
    const box = sandbox().write({ "logs/log": "from an earlier launch\n" });
    const ending = await runProcess(launchIn(box, "echo a; echo b >&2; cat; exit 3", { input: "é" }));
    expect(ending).toEqual({ kind: "exited", code: 3 });
    expect(box.read("logs/log")).toBe("a\nb\né");
  });

  test("hands argv over as it is", async () => {
    const box = sandbox();
    await runProcess(launchIn(box, ["printf", "%s|", "a b", "$HOME;"]));
    expect(box.read("logs/log")).toBe("a b|$HOME;|");
  });

  test("gives the named variables, less those of git's repository", async () => {
    const box = sandbox();
    await runProcess(launchIn(box, ["/usr/bin/env"], { env: { A: "1", B: undefined, GIT_DIR: "x" } }));
    expect(box.read("logs/log")).toBe("A=1\n");
  });

  test("does not mind a child that leaves its input unread, or a very long time limit", async () => {
    const changes = { input: "x".repeat(4_000_000), timeoutMs: Number.POSITIVE_INFINITY };
    expect(await runProcess(launchIn(sandbox(), "sleep 0.1", changes))).toEqual(EXITED);
  });

  test("reports a death by signal as a shell would", async () => {
    expect(await runProcess(launchIn(sandbox(), "kill -9 $$"))).toEqual({ kind: "exited", code: 137 });
  });

  test.each([
    [["no-such-program"], ".", "`no-such-program` was not found"],
    [["./plain"], ".", "`./plain` is not executable"],
    [["true"], "gone", "gone` does not exist"],
    [["true", "\0"], ".", "null bytes"],
  ])("says why %j cannot start in %s", async (command, cwd, reason) => {
    const box = sandbox().write({ plain: "" });
    const ending = await runProcess(launchIn(box, command, { cwd: box.path(cwd), input: "x" }));
    expect(ending).toEqual({ kind: "unstartable", reason: expect.stringContaining(reason) });
  });

  test("starts nothing once it is cancelled", async () => {
    const box = sandbox();
    expect(await runProcess(launchIn(box, "touch ran", { signal: AbortSignal.abort() }))).toEqual({
      kind: "cancelled",
    });
    expect(box.has("ran")).toBe(false);
  });

  test("ends at the time limit", async () => {
    expect(await runProcess(launchIn(sandbox(), "sleep 600", { timeoutMs: 50 }))).toEqual({ kind: "timeout" });
  });

  test("ends what a finished child left behind", async () => {
    const box = sandbox();
    expect(await runProcess(launchIn(box, "sleep 600 & echo $!"))).toEqual(EXITED);
    expect(isRunning(box.read("logs/log"))).toBe(false);
  });

  test("a cancel ends every descendant, by force if need be", async () => {
    const box = sandbox();
    const stop = new AbortController();
    const running = runProcess(launchIn(box, [process.execPath, "-e", STUBBORN], { signal: stop.signal }));
    const pids = await stubbornPids(box);
    expect(pids.filter(isRunning)).toEqual(pids);
    stop.abort();
    expect(await running).toEqual({ kind: "cancelled" });
    await expect.poll(() => pids.filter(isRunning), PATIENCE).toEqual([]);
  });

  test("every descendant ends when the caller is killed", async () => {
    const box = sandbox();
    const launch = JSON.stringify(launchIn(box, [process.execPath, "-e", STUBBORN]));
    const script = `import { runProcess } from "./core/work/process/run-process.ts";
      await runProcess({ ...${launch}, signal: new AbortController().signal });`;
    const caller = spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", script], { cwd: REPO_ROOT });
    const pids = await stubbornPids(box);
    caller.kill("SIGKILL");
    await expect.poll(() => pids.filter(isRunning), PATIENCE).toEqual([]);
  });
});

test.each([
  ["one\ntwo\n", 100, "one\ntwo\n"],
  ["one\ntwo\n", 4, "two\n"],
  ["one\ntwo\n", 6, "two\n"],
  ["one\nabcdef\n\n", 5, "def\n\n"],
  ["ééé", 3, "é"],
  ["ééé", 4, "éé"],
  ["\ufeffone", 100, "one"],
  [null, 100, ""],
])("the tail of %j in %i bytes is %j", (log, bytes, tail) => {
  expect(readLogTail(sandbox().write({ log }).path("log"), bytes)).toBe(tail);
});
