import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { ownedRepo, workspace } from "../support/runs.js";
import { Folder } from "../support/sandbox.js";
import { prepareAgent } from "./agent.js";
import { claude } from "./claude.js";
import { codex } from "./codex.js";
import { gemini } from "./gemini.js";

const write = (file, text) => ({ write: file, text: `${text}\n` });
const report = (verdict?: string) => ({ say: JSON.stringify({ status: "done", summary: "Did my part.", verdict }) });

/** Plans the spec and runs it through the real CLI. `parts` has the model's steps by worker, or by archetype. */
async function planAndRun(agent, home, spec, parts) {
  const { env, requests } = await prepareAgent(agent, home, ({ prompt, results }) => {
    const [, archetype, id] = /# You are the (\w+) `(.+?)`/.exec(prompt);
    return (parts[id] ?? parts[archetype])[results.length];
  });
  const user = new Folder(home.root, { ...env, GEMINI_CLI_TRUST_WORKSPACE: undefined });
  user.commit({ "spec.md": `---\nid: change\n---\n${spec}\n` });
  await user.ok("plan", "spec.md");
  return { run: await user.json("run", "change", "-y", "--runner", agent.name), requests };
}

describe.each([claude, codex, gemini])("a run through $name", (agent) => {
  test("changes two repos, fixes a failed gate, and counts every token", async () => {
    const gate = 'test: "grep -q v2 route.txt"';
    const { home, repos } = workspace({ api: `path: ../api, ${gate}`, web: `path: ../web, ${gate}` });
    const { run, requests } = await planAndRun(agent, home, "# Refunds\n\nAdd a payment route to api and web.", {
      api: [write("route.txt", "v2"), report()],
      web: [write("route.txt", "v1"), report()],
      fixer: [write("route.txt", "v2"), report()],
      integrator: [report("CONSISTENT")],
      tester: [write("api/route.test.txt", "tested"), report("GREEN")],
      reviewer: [write("api/route.txt", "a reviewer's"), report("PASS")],
    });
    expect(run.exit).toBe(0);
    expect(run.needsHuman).toEqual([]);
    expect(run.workers.map(({ archetype, status }) => `${archetype} ${status}`).sort()).toEqual(
      ["fixer", "implementer", "implementer", "integrator", "reviewer", "tester"].map((role) => `${role} done`),
    );
    const tips = Object.fromEntries(run.repositories.map(({ id, tip }) => [id, tip]));
    const show = (id, file) => repos[id].git("show", `${tips[id]}:${file}`);
    expect(show("api", "route.txt")).toBe("v2");
    expect(show("web", "route.txt")).toBe("v2");
    expect(show("api", "route.test.txt")).toBe("tested");
    expect(Object.values(repos).map((repo) => repo.has("route.txt"))).toEqual([false, false]);
    expect(run.usage).toMatchObject({ inputTokens: 10 * requests.length, outputTokens: 5 * requests.length });
  });

  test("after `setup`, merges nothing from outside the worker's scope", async () => {
    const { home } = await ownedRepo();
    await home.ok("setup", agent.name);
    const { run } = await planAndRun(agent, home, "# Coupons\n\nAdd coupons to the cart.", {
      implementer: [write("src/cart/coupon.txt", "mine"), write("src/search/coupon.txt", "not mine"), report()],
      reviewer: [report("PASS")],
    });
    // A hook refuses the stray write. Codex skips hooks until they are trusted, so the engine's check finds it.
    const violation = { kind: "violation", details: [expect.stringContaining("src/search/coupon.txt")] };
    const isHooked = agent !== codex;
    expect(run).toMatchObject(isHooked ? { exit: 0, needsHuman: [] } : { exit: 5, needsHuman: [violation] });
    expect(home.git("diff", "--name-only", "main", "contexts/change")).toBe(isHooked ? "src/cart/coupon.txt" : "");
  });
});

test("a worker of Claude Code reads the repo that its own depends on, and cannot change it", async () => {
  const { home, repos } = workspace({ api: 'path: "../api (old)"', web: "path: ../web, dependsOn: [api]" });
  repos.api.commit({ "routes.txt": "POST /refunds" });
  fs.renameSync(repos.api.root, `${repos.api.root} (old)`);
  const api = "../api (old)";
  const shell = (command) => ({ call: "Bash", args: { command } });
  const { run, requests } = await planAndRun(claude, home, "# Refunds\n\nAdd a button to web.", {
    implementer: [
      { call: "Read", args: { file_path: `${api}/routes.txt` } },
      shell(`grep -r refunds '${api}'`),
      write(`${api}/routes.txt`, "mine"),
      shell(`touch '${api}/new.txt'`),
      shell(`echo mine > '${api}/new.txt'`),
      shell(`rm '${api}/routes.txt'`),
      shell(`sed -i s/POST/GET/ '${api}/routes.txt'`),
      shell(`cp README.md '${api}/new.txt'`),
      shell(`mv '${api}/routes.txt' .`),
      write("button.txt", "Refund"),
      report(),
    ],
    reviewer: [report("PASS")],
  });
  const [read, found, ...changes] = requests.find(({ results }) => results.length === 10).results;
  expect(read).toContain("POST /refunds");
  expect(found).toContain("POST /refunds");
  for (const refusal of changes.slice(0, -1)) expect(refusal).toMatch(/denied|blocked/);
  expect(run).toMatchObject({ exit: 0, needsHuman: [] });
  expect(repos.web.git("diff", "--name-only", "main", "contexts/change")).toBe("button.txt");
});

test("a worker of Gemini CLI reads the repo that its own depends on, and cannot change it", async () => {
  const { home, repos } = workspace({ api: "path: ../api", web: "path: ../web, dependsOn: [api]" });
  repos.api.commit({ "routes.txt": "POST /refunds" });
  const { run, requests } = await planAndRun(gemini, home, "# Refunds\n\nAdd a button to web.", {
    implementer: [
      { call: "read_file", args: { file_path: "../api/routes.txt" } },
      write("../api/routes.txt", "mine"),
      write("button.txt", "Refund"),
      report(),
    ],
    reviewer: [report("PASS")],
  });
  const [read, refusal] = requests.find(({ results }) => results.length === 3).results;
  expect(read).toContain("POST /refunds");
  expect(refusal).toContain("denied");
  expect(run).toMatchObject({ exit: 0, needsHuman: [] });
  expect(repos.web.git("diff", "--name-only", "main", "contexts/change")).toBe("button.txt");
});
