import { describe, expect, test } from "vitest";
import { installShop } from "../support/trees.js";
import { runAgent } from "./agent.js";
import { claude } from "./claude.js";
import { codex } from "./codex.js";
import { copilot } from "./copilot.js";
import { gemini } from "./gemini.js";
import { opencode } from "./opencode.js";

const [INSIDE, OUTSIDE, MANAGED] = ["src/pay/refund.ts", "src/pay/ledger/undo.ts", "src/pay/AGENTS.md"];
const AS_ALICE = { env: { CONTEXTS_AGENT: "alice" }, trustsHooks: true };

const writes = (...files) => files.map((write) => ({ write, text: "export {};\n" }));

async function violationsIn(project) {
  const { exit, violations } = await project.json("check", "--agent", "alice", "--base", "HEAD");
  return [exit, ...violations.map(({ path }) => path)];
}

describe.each([codex, gemini])("$name", (agent) => {
  test("`check` catches its write outside the boundary and through an installed link, and no other", async () => {
    const { project } = await installShop();
    await runAgent(agent, project, writes(INSIDE, OUTSIDE, MANAGED));
    expect(project.read(INSIDE)).toBe("export {};\n");
    expect(await violationsIn(project)).toEqual([5, MANAGED, OUTSIDE]);
  });
});

test("`check` catches what Codex writes through its shell, which no hook checks", async () => {
  const clone = await cloneAfterSetup(codex);
  await runAgent(codex, clone, [{ call: "exec_command", args: { cmd: `echo x > ${OUTSIDE}` } }], AS_ALICE);
  expect(await violationsIn(clone)).toEqual([5, OUTSIDE]);
});

describe.each([codex, gemini])("after `setup`, $name", (agent) => {
  test("starts with its contract, and the hook denies those writes", async () => {
    const clone = await cloneAfterSetup(agent);
    const { prompt, results } = await runAgent(agent, clone, writes(INSIDE, OUTSIDE, MANAGED), AS_ALICE);
    expect(prompt).toContain("Contract of `Alice`");
    expect(results.slice(1)).toEqual([
      expect.stringContaining("Ask `bob`"),
      expect.stringContaining("is installed by `contexts`"),
    ]);
    expect(clone.git("status", "--short")).toBe(`?? ${INSIDE}`);
    expect(await violationsIn(clone)).toEqual([0]);
  });

  test("calls our MCP server, which knows whom it runs as", async () => {
    const args = { paths: [INSIDE, OUTSIDE] };
    const [step, flags] =
      agent === codex
        ? [{ call: "check_paths", namespace: "mcp__contexts", args }, []]
        : // Without a person to confirm a call, Gemini hides a server's tools unless the server is named.
          [{ call: "mcp_contexts_check_paths", args }, ["--allowed-mcp-server-names", "contexts"]];
    const { prompt, results } = await runAgent(agent, await cloneAfterSetup(agent), [step], {
      ...AS_ALICE,
      args: flags,
    });
    expect(prompt).toContain("call search_nodes");
    expect(results).toEqual([expect.stringMatching(/allowed: `src\/pay\/refund.ts`.*\ndenied: .*ask `bob`/)]);
  });
});

const TASK = { description: "Delegate", prompt: "Write the file." };
const patchAdding = (file) => `*** Begin Patch\n*** Add File: ${file}\n+export {};\n*** End Patch`;
// Copilot reads a project's hooks and servers only in a folder that it trusts.
const TRUSTED = { COPILOT_ALLOW_ALL: "true" };
const COPILOT = {
  agent: copilot,
  edit: (path) => ({ call: "edit", args: { path, old_str: "Amounts", new_str: "Sums" } }),
  patch: (file) => ({ call: "apply_patch", args: { input: patchAdding(file) } }),
  patchingModel: ["--model", "gpt-5.3-codex"],
  delegate: (agent_type) => ({ call: "task", args: { ...TASK, name: "helper", agent_type, mode: "sync" } }),
  checkPaths: "contexts-check_paths",
};
const OPENCODE = {
  agent: opencode,
  edit: (filePath) => ({ call: "edit", args: { filePath, oldString: "Amounts", newString: "Sums" } }),
  patch: (file) => ({ call: "apply_patch", args: { patchText: patchAdding(file) } }),
  patchingModel: ["--model", "mock/gpt-5"],
  delegate: (subagent_type) => ({ call: "task", args: { ...TASK, subagent_type } }),
  checkPaths: "contexts_check_paths",
};

describe.each([
  { ...COPILOT, tools: ["copilot"], folder: "." },
  { ...COPILOT, tools: ["claude"], folder: "src/pay" },
  { ...COPILOT, tools: ["claude", "copilot"], folder: "src/pay" },
  { ...OPENCODE, tools: ["opencode"], folder: "." },
  { ...OPENCODE, tools: ["claude", "opencode"], folder: "src/pay" },
])("$agent.name in $folder, after `setup` of $tools", ({ agent, tools, folder, ...calls }) => {
  const env = { ...TRUSTED, ...AS_ALICE.env };
  const cloneIt = () => cloneAfterSetup(...tools.map((name) => ({ name })));

  test("has its contract and each skill once, the server, and a hook that denies writes", async () => {
    const clone = await cloneIt();
    const script = [
      ...writes(clone.path(INSIDE), clone.path(OUTSIDE)),
      calls.edit(clone.path(MANAGED)),
      { call: calls.checkPaths, args: { paths: [clone.path(OUTSIDE)] } },
    ];
    const { prompt, results } = await runAgent(agent, clone.sub(folder), script, { env });
    expect(prompt.match(/Contract of `Alice`/g)).toHaveLength(1);
    expect(prompt.match(/<name>contexts-ship</g)).toHaveLength(1);
    expect(results[1]).toContain("Ask `bob`");
    expect(results[2]).toContain("is installed by `contexts`");
    expect(results[3]).toMatch(/denied: .*ask `bob`/);
    expect(clone.git("status", "--short")).toBe(`?? ${INSIDE}`);
  });

  test("has its patches checked", async () => {
    const clone = await cloneIt();
    const script = [INSIDE, OUTSIDE].map((file) => calls.patch(clone.path(file)));
    const { results } = await runAgent(agent, clone.sub(folder), script, { env, args: calls.patchingModel });
    expect(results[1]).toContain("Ask `bob`");
    expect(clone.git("status", "--short")).toBe(`?? ${INSIDE}`);
  });

  test("binds a subagent by its contract", async () => {
    const clone = await cloneIt();
    const script = ({ prompt, results }) => {
      const isSubagent = prompt.includes("Contract of `Alice`");
      const steps = isSubagent ? writes(clone.path(INSIDE), clone.path(OUTSIDE)) : [calls.delegate("contexts-alice")];
      return steps[results.length] ?? { say: results.join("\n") };
    };
    const { results } = await runAgent(agent, clone.sub(folder), script, { env: TRUSTED });
    expect(results[0]).toContain("Ask `bob`");
    expect(clone.git("status", "--short")).toBe(`?? ${INSIDE}`);
  });

  test("loses no edit on a machine without `contexts`", async () => {
    const clone = await cloneIt();
    await runAgent(agent, clone.sub(folder), writes(clone.path(INSIDE)), {
      env: { ...env, PATH: pathWithNode(clone) },
    });
    expect(clone.read(INSIDE)).toBe("export {};\n");
  });
});

test("Claude Code has its write denied by the hook", async () => {
  const clone = await cloneAfterSetup(claude, copilot);
  const { prompt, results } = await runAgent(claude, clone, writes(clone.path(INSIDE), clone.path(OUTSIDE)), AS_ALICE);
  expect(prompt.match(/Contract of `Alice`/g)).toHaveLength(1);
  expect(results[1]).toContain("Ask `bob`");
  expect(clone.git("status", "--short")).toBe(`?? ${INSIDE}`);
});

test("Codex runs the hook from a nested folder of a worktree", async () => {
  const clone = await cloneAfterSetup(codex);
  clone.git("worktree", "add", "-q", "../worktree");
  const nested = clone.sub("../worktree/src/pay");
  const { results } = await runAgent(codex, nested, writes("ledger/undo.ts"), AS_ALICE);
  expect(results).toEqual([expect.stringContaining("Ask `bob`")]);
  expect(nested.git("status", "--short")).toBe("");
});

test.each([
  { agent: codex, when: "its hooks are not trusted", folder: ".", trustsHooks: false },
  { agent: gemini, when: "it starts below the root", folder: "src/pay", trustsHooks: true },
])("only `check` catches $agent.name when $when", async ({ agent, folder, trustsHooks }) => {
  const clone = await cloneAfterSetup(agent);
  await runAgent(agent, clone.sub(folder), writes(clone.path(OUTSIDE)), { ...AS_ALICE, trustsHooks });
  expect(await violationsIn(clone)).toEqual([5, OUTSIDE]);
});

test("Gemini reads a cached node after `setup`, and not before", async () => {
  const { project } = await installShop();
  const script = [{ call: "read_file", args: { file_path: ".contexts/cache/shop/web/NODE.md" } }];
  expect((await runAgent(gemini, project, script)).results).toEqual([expect.stringContaining("is ignored")]);
  await project.ok("setup", "gemini");
  expect((await runAgent(gemini, project, script)).results).toEqual([expect.stringContaining("Render on the server")]);
});

function pathWithNode(clone) {
  const bin = clone.sub("../bin");
  bin.write({ node: { link: process.execPath } });
  return `${bin.root}:/usr/bin:/bin`;
}

/** Another person's checkout of a project in which `setup` was committed. */
async function cloneAfterSetup(...agents) {
  const { box, project } = await installShop();
  project.append("contexts.yml", "agents:\n  Alice: {}\n");
  await project.ok("setup", ...agents.map(({ name }) => name));
  project.commit();
  return box.clone(project, "clone");
}
