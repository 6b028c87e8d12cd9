import { expect, test } from "vitest";
import { merged, ownedRepo, planned, statuses, waitFor, worker, workspace } from "../../../support/runs.js";

const only =
  (...workers) =>
  () => ({ workers, gates: [] });

/** The most workers that were at work at once. */
function peak(events, isCounted = () => true) {
  let [now, most] = [0, 0];
  for (const { event } of events.filter(isCounted)) most = Math.max(most, (now += event === "start" ? 1 : -1));
  return most;
}

test("each worker has a worktree of its own, its contract, and the spec", async () => {
  const { home, agent } = await ownedRepo();
  await planned(home, "Add coupons to the cart.");
  agent.script({
    cart: { sh: "test $CONTEXTS_AGENT = ann && cp .contexts/cache/tree/cart/NODE.md src/cart/seen.txt" },
  });
  const state = home.state();

  expect(await home.json("run", "job", "-y")).toMatchObject({ exit: 0, status: "done", needsHuman: [] });
  const [cart, reviewer] = agent.calls();
  expect(cart).toMatchObject({ archetype: "implementer", contract: { writeBoundary: { allow: ["src/cart/**"] } } });
  expect(cart.prompt).toMatch(/Add coupons to the cart[^]*Rules of Cart/);
  expect(cart.prompt).not.toContain("Rules of Search");
  expect(reviewer).toMatchObject({ archetype: "reviewer", contract: { writeBoundary: { allow: [] } } });
  expect(reviewer.prompt).toMatch(/Work of cart[^]*\+\+\+ b\/src\/cart\/seen.txt/);
  expect(cart.cwd.startsWith(home.root)).toBe(false);
  expect(cart.cwd === reviewer.cwd).toBe(false);
  expect(merged(home)).toEqual(["src/cart/seen.txt"]);
  expect(home.state()).toEqual(state);
  expect(home.git("worktree", "list").split("\n")).toHaveLength(1);
});

test("a worker starts when its own dependencies end, and sees their work", async () => {
  const { home, agent, repos } = workspace({ slow: "", api: "", web: "dependsOn: api" });
  await planned(home, "Change slow, api and web.");
  agent.script({
    slow: { sh: waitFor("web-ran") },
    api: { write: { "routes.txt": "GET /\n" } },
    web: { sh: 'cp ../api/routes.txt client.txt && touch "$RUNNER_FOLDER/web-ran"' },
    integrator: { sh: "cmp api/routes.txt web/client.txt" },
  });
  expect(await home.json("run", "job", "-y")).toMatchObject({ exit: 0 });
  expect(agent.started().slice(2)).toEqual(["web", "integrator", "tester", "adversarial-reviewer"]);
  expect(merged(repos.api)).toEqual(["routes.txt"]);
  expect(merged(repos.web)).toEqual(["client.txt"]);
  expect(merged(repos.slow)).toEqual([]);
});

test("no more run at once than maxWorkers, nor in one repo than maxPerRepository", async () => {
  const limits = "orchestration:\n  parallelism: { maxWorkers: 3, maxPerRepository: 2 }\n";
  const { home, agent, repos } = workspace({ api: "", web: "" }, limits);
  const workers = ["api", "web"].flatMap((id) => [1, 2, 3].map((number) => worker(`${id}-${number}`, [id])));
  await planned(home, "Change api and web.", only(...workers));
  const threeAtOnce = 'until [ "$(grep -c start "$RUNNER_FOLDER/calls.jsonl")" -ge 3 ]; do sleep 0.02; done';
  agent.script({ implementer: { sh: `${threeAtOnce}; sleep 0.2; touch $CONTEXTS_WORKER` } });

  expect(await home.json("run", "job", "-y")).toMatchObject({ exit: 0 });
  expect(peak(agent.events())).toBe(3);
  for (const id of ["api", "web"]) {
    expect(peak(agent.events(), (event) => event.worker.startsWith(id))).toBeLessThanOrEqual(2);
    expect(merged(repos[id])).toEqual([`${id}-1`, `${id}-2`, `${id}-3`]);
  }
});

test("a blocked worker skips only its dependents, and an answer resumes without repeating the others", async () => {
  const { home, agent, repos } = workspace({ api: "", web: "dependsOn: api", docs: "" });
  await planned(home, "Change api, web and docs.");
  const asks = { status: "blocked", summary: "Two ways to do it.", unresolved: ["REST or RPC?"] };
  agent.script({ api: [{ write: { half: "" }, result: asks }, {}], docs: { write: { "a.md": "" } } });

  const stopped = await home.json("run", "job", "-y");
  expect(stopped).toMatchObject({ exit: 5, ok: false, status: "needsHuman" });
  expect(stopped.needsHuman).toMatchObject([{ kind: "blocked", worker: "api", details: ["REST or RPC?"] }]);
  expect(statuses(stopped)).toMatchObject({ api: "blocked", web: "skipped", docs: "done", tester: "skipped" });
  expect(merged(repos.api)).toEqual([]);
  expect(merged(repos.docs)).toEqual(["a.md"]);

  expect(await home.json("run", "job", "--answer", "Use REST.")).toMatchObject({ exit: 0, needsHuman: [] });
  expect(agent.started().slice(2)).toEqual(["api", "web", "integrator", "tester", "adversarial-reviewer"]);
  expect(agent.calls()[2].prompt).toMatch(/REST or RPC\?[^]*Use REST\./);
  expect(await home.json("run", "job")).toMatchObject({ exit: 0 });
  expect(agent.started()).toHaveLength(7);
});

test("work that conflicts with what was merged meanwhile is not merged, and is done again on top", async () => {
  const { home, agent, repos } = workspace({ api: "" });
  await planned(home, "Change api.", only(worker("one", ["api"]), worker("two", ["api"])));
  const oneIsMerged = "until git cat-file -e contexts/job:done.txt 2>/dev/null; do sleep 0.02; done";
  agent.script({
    one: { write: { "README.md": "one\n", "done.txt": "" }, sh: waitFor("two-began") },
    two: { sh: `touch "$RUNNER_FOLDER/two-began"; ${oneIsMerged}; echo two >> README.md` },
  });
  const { needsHuman } = await home.json("run", "job", "-y");
  expect(needsHuman).toMatchObject([{ kind: "conflict", worker: "two", details: ["`README.md`"] }]);
  expect(await home.json("run", "job")).toMatchObject({ exit: 0 });
  expect(repos.api.git("show", "contexts/job:README.md")).toBe("one\ntwo");
});

test("an implementer may come after a reviewer", async () => {
  const { home, agent } = workspace({ api: "test: 'true'" });
  const workers = [worker("a", ["api"]), worker("look", ["api"], ["a"], "reviewer"), worker("b", ["api"], ["look"])];
  await planned(home, "Change api.", ({ gates }) => ({ workers, gates: gates.filter(({ command }) => command) }));
  agent.script({ implementer: { sh: "touch $CONTEXTS_WORKER" } });
  expect(await home.json("run", "job", "-y")).toMatchObject({ exit: 0 });
  expect(agent.started()).toEqual(["a", "look", "b", "look"]);
});

test("time, tokens and cost add up over attempts", async () => {
  const { home, agent } = workspace({ api: "" });
  await planned(home, "Change api.");
  const result = { usage: { inputTokens: 100, outputTokens: 20, costUsd: 0.1 } };
  agent.script({ api: [{ result: { ...result, status: "blocked" } }, { result }], reviewer: { result } });
  await home.run("run", "job", "-y");
  const { usage, workers, elapsedMs } = await home.json("run", "job");
  expect(usage).toEqual({ inputTokens: 300, outputTokens: 60, costUsd: 0.3 });
  expect(workers[0].usage.inputTokens).toBe(200);
  expect(elapsedMs).toBeGreaterThanOrEqual(workers[0].elapsedMs);
});

test("a source whose relative path leads nowhere from a worktree is still installed there", async () => {
  const { box, home, agent } = await ownedRepo();
  await home.ok("remove", "tree");
  await home.ok("add", `../${box.clone(box.sub("github/acme/tree.git"), "beside").root.split("/").at(-1)}`);
  home.commit();
  await planned(home, "Change the cart.");
  agent.script({ cart: { sh: "grep Rules .contexts/cache/beside/cart/NODE.md src/cart/AGENTS.md" } });
  expect(await home.json("run", "job", "-y")).toMatchObject({ exit: 0, needsHuman: [] });
});
