import { execSync } from "node:child_process";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { printCoverage, quickOrLong, SEED } from "../../support/long-form.js";
import { workModel } from "../../support/work-model.js";
import { EDITS, MOVES, scriptOf, workProject } from "../../support/work-steps.js";

const { boolean, constant, constantFrom, nat, option, record, subarray, tuple } = fc;
/** The number of the change before which a command is killed. */
const kill = (changes) => option(nat(changes), { nil: undefined, freq: 2 });
const job = (kind, options) =>
  record({
    kind: constant(kind),
    // With an ordinary edit first, there is something to merge.
    edits: subarray(Object.keys(EDITS), { minLength: 1, maxLength: 2 }).map((more) => ["edit", ...more]),
    move: constantFrom(...Object.keys(MOVES)),
    killDelivery: kill(10),
    ...options,
  });
const task = job("task", { killStart: kill(12), restarts: constantFrom(false, false, false, true) });
const run = job("run", { killStart: kill(24), status: constantFrom("done", "done", "done", "blocked") });
const history = record({ jobs: fc.oneof(tuple(task, run), tuple(run, task)), overlap: boolean() });

const tally = { commands: 0, killed: 0, refused: 0, written: 0, merged: 0 };

const isRecorded = (home, id) => home.has(`.git/contexts/runs/${id}/run.json`);

function taskSteps({ agent, home }, model, { edits, killStart, restarts }) {
  const id = "ann-job";
  const start = ["task", "start", "ann", "job", "--no-open"];

  function work({ stdout }, names) {
    const options = { cwd: stdout.trimEnd(), env: { ...home.env, RUNNER_FOLDER: agent.root } };
    model.byHand(names.join(", "), () => execSync(scriptOf(names), options));
  }
  const restart = () => model.runUnblocked(["task", "restart", id, "-y", "--no-open"]);
  return {
    id,
    async begin() {
      let started = await model.run(start, killStart);
      if (started.code === null) {
        await model.runUnblocked(["task", "list"]);
        started = await (isRecorded(home, id) ? restart() : model.runUnblocked(start));
      }
      if (started.code !== 0) return;
      work(started, edits);
      if (!restarts) return;
      const restarted = await restart();
      if (restarted.code === 0) work(restarted, ["edit"]);
    },
    delivery: ["task", "complete", id],
    end: () => model.run(["task", "drop", id, "-y"]),
  };
}

function runSteps({ agent, home }, model, { edits, killStart, status }) {
  const id = "job";
  return {
    id,
    async begin() {
      home.write({ "specs/job.md": "# The job\n\nChange the cart.\n" });
      await home.ok("plan", "specs/job.md");
      await home.ok("approve", id);
      const first = { sh: scriptOf(edits), result: { status } };
      agent.script({ cart: [first, { sh: scriptOf(["add"]) }], reviewer: { result: { verdict: "PASS" } } });
      model.note(`the worker will be ${status} after: ${edits.join(", ")}`);
      const { code } = await model.runToEnd(["run", id], killStart);
      if (code !== 0) await model.run(["run", id]);
    },
    delivery: ["ship", id, "--no-resolver"],
    end: () => model.run(["runs", "clean", id]),
  };
}

async function deliver({ home }, model, { id, delivery, move, killDelivery }) {
  const endMove = model.byHand(move, () => MOVES[move](home, `contexts/${id}`));
  const { code } = await model.runToEnd(delivery, killDelivery);
  if (!endMove) return;
  model.byHand(`end of ${move}`, endMove);
  if (code !== 0) await model.run(delivery);
}

async function play({ jobs, overlap }) {
  const world = await workProject();
  const model = workModel(world, tally);
  const both = jobs.map((one) => ({ ...one, ...(one.kind === "task" ? taskSteps : runSteps)(world, model, one) }));

  if (overlap) for (const one of both) await one.begin();
  for (const one of both) {
    if (!overlap) await one.begin();
    await deliver(world, model, one);
    await one.end();
  }
  for (const { id } of both) {
    if (isRecorded(world.home, id)) await model.runUnblocked(["runs", "clean", id, "--force"]);
  }
  return model.finish();
}

test("where nothing is in the way, every line is merged", async () => {
  const jobs = [
    { kind: "task", edits: ["commit", "rename"], move: "commit" },
    { kind: "run", edits: ["edit"], status: "done", move: "rename inside the boundary" },
  ];
  const { faults, lines, transcript } = await play({ jobs, overlap: true });
  expect(faults, transcript).toEqual([]);
  expect(lines, transcript).toEqual({ written: 3, merged: 3 });
});

const histories = fc.sample(history, { seed: SEED, numRuns: quickOrLong(3, 100), unbiased: true });

test.each(histories)("history %# loses no line of a worker, and keeps to the boundary", async (steps) => {
  const { faults, transcript } = await play(steps);
  expect(faults, transcript).toEqual([]);
});

afterAll(() => printCoverage(JSON.stringify(tally)));
