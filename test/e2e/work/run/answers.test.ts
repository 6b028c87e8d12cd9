import fs from "node:fs";
import { expect, test } from "vitest";
import { askingRun } from "../../../support/pending-approvals.js";
import { planned, workspace } from "../../../support/runs.js";

const promptOf = async (home, worker) => (await home.ok("runs", "logs", "job", worker, "--show-prompt")).stdout;

async function blockedRun() {
  const world = workspace({ api: "" });
  await planned(world.home, "Change api.");
  world.agent.script({
    api: [{ result: { status: "blocked", summary: "Stuck.", unresolved: ["Which currency?"] } }, {}],
  });
  return { ...world, view: await world.home.json("run", "job", "-y") };
}

/** Leaves the record as a killed engine does. */
function interrupt({ folder }) {
  const file = `${folder}/run.json`;
  fs.writeFileSync(file, JSON.stringify({ ...JSON.parse(fs.readFileSync(file, "utf8")), status: "running" }));
}

test("a note to a blocked run is its answer, and approves nothing", async () => {
  const { home, view } = await blockedRun();
  home.append("contexts.yml", "  late: { command: [sh, -c, 'true'] }\n");
  expect((await home.ok("approve", "job", "--note", "Euros.")).stdout).toContain("Answered 1 question");
  expect(await home.json("run", "job")).toMatchObject({ exit: 0, hash: view.hash });
  const answer = /Which currency\?\s+Test answered: Euros\./;
  expect(await promptOf(home, "api")).toMatch(answer);
  expect((await home.ok("runs", "show", "job")).stdout).toMatch(answer);
});

test("a note that comes with a plan's approval reaches its workers, and a finished run takes none", async () => {
  const { home } = workspace({ api: "" });
  await planned(home, "Change api.");
  await home.ok("approve", "job", "--note", "Be brief.");
  await home.ok("run", "job");
  expect(await promptOf(home, "api")).toContain("Be brief.");
  expect(await home.json("run", "job", "--answer", "Late.")).toMatchObject({ exit: 2 });
  expect(await home.json("approve", "job", "--note", "Late.")).toMatchObject({ exit: 2 });
});

test("an answer to an interrupted run tries its blocked worker again", async () => {
  const { home, view } = await blockedRun();
  interrupt(view);
  expect(await home.json("run", "job", "--answer", "Euros.")).toMatchObject({ exit: 0 });
  expect(await promptOf(home, "api")).toContain("Euros.");
});

test.each([false, true])("a denied gate's note goes to a fixer (interrupted: %s)", async (isInterrupted) => {
  const { home, agent, view, needs } = await askingRun();
  if (isInterrupted) interrupt(view);
  agent.script({ fixer: { write: { "src/cart/main.txt": "basket\n" } } });
  await home.ok("approve", "job", needs[1]);
  await home.ok("approve", "job", needs[0], "--deny", "--note", "Say basket.");
  const { needsHuman, decisions } = await home.json("run", "job");
  expect(await promptOf(home, "fix-cart")).toContain("Say basket.");
  // The earlier yes was for other files.
  expect(needsHuman.map(({ gate }) => gate)).toEqual(["first", "second"]);
  expect(decisions[1]).toMatchObject({ gate: "first", question: "confirm: The wording is right", text: "Say basket." });
  await home.run("run", "job");
  expect(agent.started()).toEqual(["cart", "fix-cart"]);
});
