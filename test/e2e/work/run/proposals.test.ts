import { expect, test } from "vitest";
import { merged, planned, workspace } from "../../../support/runs.js";

const spawn = (more) => ({ name: "Add docs", brief: "Document it.", inScope: true, newRisk: false, ...more });

async function proposing(...spawns) {
  const world = workspace({ api: "", web: "test: test -e docs.md" });
  await planned(world.home, "Change api.");
  world.agent.script({ api: { result: { spawn: spawns } }, "add-docs": { write: { "docs.md": "" } } });
  return world;
}

test("a proposal that is in scope and adds no risk runs, in order and before the review", async () => {
  const { home, agent, repos } = await proposing(
    spawn({ name: "index", brief: "List it.", dependsOn: ["Add docs"] }),
    spawn(),
  );
  expect(await home.json("run", "job", "-y")).toMatchObject({ exit: 0 });
  expect(agent.started()).toEqual(["api", "add-docs", "index", "reviewer"]);
  expect(merged(repos.api)).toEqual(["docs.md"]);
});

test.each([
  [{ inScope: false }, "not in the spec's scope"],
  [{ inScope: undefined }, "not in the spec's scope"],
  [{ newRisk: true }, "it adds a risk"],
  [{ brief: "Add a webhook." }, "it adds a risk: `webhook`"],
  [{ repository: "web" }, "`web` is not in the plan"],
])("a proposal with %j waits for a person", async (more, reason) => {
  const { home, agent } = await proposing(spawn(more));
  const view = await home.json("run", "job", "-y");
  expect(view).toMatchObject({ exit: 5, needsHuman: [{ kind: "proposal", reason: expect.stringContaining(reason) }] });
  expect(agent.started()).toEqual(["api", "reviewer"]);
});

test("an approved proposal joins the plan with its checks and a review, and a denied one is dropped", async () => {
  const { home, agent, repos } = await proposing(spawn({ repository: "web" }), spawn({ name: "no", inScope: false }));
  const [yes, no] = (await home.json("run", "job", "-y")).needsHuman;
  await home.ok("approve", "job", yes.id);
  await home.ok("approve", "job", no.id, "--deny");
  expect(await home.json("run", "job")).toMatchObject({ exit: 0, gates: [{}, { id: "check-web", status: "passed" }] });
  expect(agent.started()).toEqual(["api", "reviewer", "add-docs", "reviewer"]);
  expect(merged(repos.web)).toEqual(["docs.md"]);
});

test("workers that keep proposing more come to an end", async () => {
  const { home, agent } = await proposing();
  agent.script({
    implementer: Array.from({ length: 30 }, (_, n) => ({ result: { spawn: [spawn({ brief: `${n}` })] } })),
  });
  expect((await home.json("run", "job", "-y")).needsHuman[0].reason).toContain("20 proposals have run");
});
