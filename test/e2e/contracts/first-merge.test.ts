import { expect, test } from "vitest";
import { installShop } from "../../support/trees.js";

const AGENTS = `agents:
  alice:
    deny: [/src/web/]
    allow_until_first_merge: [/src/web/wiring.json, /src/web/AGENTS.md, /contexts.tasks.json]
  pay-bot: { owners: [alice] }
  bob: { scope: books, allow_until_first_merge: [/BOOKS.md] }
  auditor: { scope: Books }
`;

const merged = (...agents) => ({
  "contexts.tasks.json": JSON.stringify({
    version: 1,
    agents: Object.fromEntries(agents.map((agent) => [agent, { merged: 1, last: "t1" }])),
    history: [],
  }),
});

async function shop() {
  const { project } = await installShop();
  project.append("contexts.yml", AGENTS);
  project.commit();
  return project;
}

const writersOf = async (project, path) => (await project.json("why", path)).writers.map(({ agent }) => agent);
const violations = async (project) => (await project.json("check", "--agent", "alice")).violations.map((v) => v.path);

async function hookDenies(project, file) {
  const call = { hook_event_name: "PreToolUse", tool_name: "Write", tool_input: { file_path: project.path(file) } };
  const input = JSON.stringify({ ...call, cwd: project.root });
  const { stdout, stderr } = await project.runWith({ input, env: { CONTEXTS_AGENT: "alice" } }, "hook", "pre-tool-use");
  return (stdout + stderr).includes("may not write it");
}

test("an exception lifts owners and `deny` but no guard, until an agent that owns code with it has merged", async () => {
  const project = await shop();
  const state = async () => [
    await writersOf(project, "src/web/wiring.json"),
    await hookDenies(project, "src/web/wiring.json"),
    (await project.json("contract", "alice")).contract.writeBoundary.allow.includes("/src/web/wiring.json"),
  ];
  expect(await state()).toEqual([["alice", "carol"], false, true]);
  expect(await writersOf(project, "src/web/AGENTS.md")).toEqual([]);
  expect(await writersOf(project, "contexts.tasks.json")).toEqual([]);
  project.write(merged("carol", "bob"));
  expect(await state()).toEqual([["alice", "carol"], false, true]);
  project.write(merged("pay-bot"));
  expect(await state()).toEqual([["carol"], true, false]);
});

test("agents that name one scope share its first merge", async () => {
  const project = await shop();
  expect(await writersOf(project.write(merged("alice")), "BOOKS.md")).toEqual(["bob"]);
  expect(await writersOf(project.write(merged("auditor")), "BOOKS.md")).toEqual([]);
});

test("`check` takes the history from the base, so deleting it reopens nothing", async () => {
  const project = await shop();
  project.git("checkout", "-qb", "first");
  expect(await violations(project.write({ "src/web/wiring.json": "{}" }))).toEqual([]);
  project.git("checkout", "-q", "main");
  project.commit(merged("alice"));
  project.git("checkout", "-qb", "work");
  project.commit({ "contexts.tasks.json": null, "src/web/wiring.json": "[]" });
  expect(await violations(project)).toEqual(["contexts.tasks.json", "src/web/wiring.json"]);
});

test("a conflicted history opens nothing", async () => {
  const project = (await shop()).write({ "contexts.tasks.json": "<<<<<<< HEAD\n=======\n>>>>>>> work\n" });
  expect(await project.json("contract", "alice")).toMatchObject({ exit: 4, error: { code: "invalid-history" } });
});
