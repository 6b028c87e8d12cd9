import { describe, expect, test } from "vitest";
import { installShop } from "../support/trees.js";
import { runAgent } from "./agent.js";
import { codex } from "./codex.js";
import { gemini } from "./gemini.js";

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

/** Another person's checkout of a project in which `setup` was committed. */
async function cloneAfterSetup({ name }) {
  const { box, project } = await installShop();
  await project.ok("setup", name);
  project.commit();
  return box.clone(project, "clone");
}
