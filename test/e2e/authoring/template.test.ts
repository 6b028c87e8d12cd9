import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";
import { converse, hasScript } from "../../support/terminal.js";

const INIT = ["init", "--template", "fullstack", "--client", "Next.js", "--backend", "fastapi"];
const contractOf = async (project, agent) => (await project.json("contract", agent)).contract;
const violations = async (project, agent) =>
  (await project.json("check", "--agent", agent, "--base", "HEAD")).violations.map(({ path }) => path);

test("the roster is installed and sound, a dry run lists the same changes, and a second run makes none", async () => {
  const project = sandbox().repo("shop");
  const planned = await project.json(...INIT, "--dry-run");
  expect(project.state()).toEqual({});
  const { changes, roster } = await project.json(...INIT);
  expect(changes).toEqual(planned.changes);
  expect(roster.agents).toHaveLength(16);
  expect(Object.fromEntries(roster.agents.map(({ id, requires }) => [id, requires]))).toMatchObject({
    "client-ui": [],
    "client-logic": ["client-ui"],
    "backend-db": ["backend-init"],
    "backend-logic": ["backend-api"],
    "shared-security": [],
    "shared-cloud": ["client-ui", "backend-init"],
  });
  expect(project.read("client/AGENTS.md")).toContain("create-next-app");
  expect(JSON.parse(project.read("shared/wiring.config.json")).client.apiBaseUrl).toBe("NEXT_PUBLIC_API_BASE_URL");
  await project.ok("status");
  await project.ok("verify");
  expect(await project.sub("context").json("verify")).toMatchObject({ exit: 0, findings: [] });
  expect(await project.json(...INIT)).toMatchObject({ changes: [], findings: [] });
  expect((await project.json("sync")).changes).toEqual([]);
  expect((await project.json("contract", "LOGIC")).error.hint).toBe("did you mean `backend-logic` or `client-logic`?");
});

test("each agent stays in its scope, and the wiring file closes with the scope's first merge", async () => {
  const project = sandbox().repo("shop");
  await project.ok(...INIT);
  project.commit();
  project.write({
    "client/page.tsx": "",
    "client/node_modules/next/AGENTS.md": "",
    "shared/wiring.config.json": "{}",
    "CONTRACTS.md": "",
    Dockerfile: "",
  });
  expect(await violations(project, "client-ui")).toEqual(["CONTRACTS.md", "Dockerfile"]);
  expect(await violations(project, "backend-init")).toEqual(["Dockerfile", "client/page.tsx"]);
  expect(await violations(project, "client-forms")).toContain("shared/wiring.config.json");
  expect(await violations(project, "shared-cloud")).toEqual([
    "CONTRACTS.md",
    "client/page.tsx",
    "shared/wiring.config.json",
  ]);
  const agents = { "client-forms": { merged: 1, last: "t1" } };
  project.commit({ "contexts.tasks.json": JSON.stringify({ version: 1, agents, history: [] }) });
  project.write({ "shared/wiring.config.json": "[]" });
  expect(await violations(project, "client-ui")).toEqual(["shared/wiring.config.json"]);
  expect(await violations(project, "backend-init")).toEqual([]);
});

test("the checks pass while a side is empty, and run its tests once it is not", async () => {
  const project = sandbox().repo("shop");
  await project.ok(...INIT);
  const commands = (await contractOf(project, "shared-security")).gates.slice(1).map(({ command }) => command);
  const exits = () =>
    commands.map((line) => spawnSync(line, { shell: true, cwd: project.root, env: project.env }).status);
  expect(exits()).toEqual([0, 0]);
  project.write({
    "client/package.json": JSON.stringify({ scripts: { test: "exit 7" } }),
    "client/.npmrc": "offline=true",
  });
  expect(exits()).toEqual([7, 0]);
});

test("files, agents, comments and instructions that are there are kept", async () => {
  const mine = { "CONTRACTS.md": "Mine\n", "context/client/NODE.md": "---\npaths: [client]\n---\nOurs\n" };
  const manifest = '# Ours\nversion: "1"\nagents:\n  Client-UI: { checks: make } # quick\n';
  const project = sandbox().repo("shop", { ...mine, "contexts.yml": manifest, "CLAUDE.md": "Be brief.\n" });
  const { findings } = await project.json(...INIT);
  expect(project.state()).toMatchObject(mine);
  expect(project.read("contexts.yml")).toContain(manifest);
  expect(project.read("CLAUDE.md")).toContain("Be brief.");
  expect(findings[0].message).toContain("`context/client/NODE.md`, `CONTRACTS.md`, `agents.client-ui`");
});

test.each([
  [["--template", "fullstack", "--client", "next"], "needs `--backend <stack>`"],
  [["--template", "fullstack", "--client", "nxet", "--backend", "rails"], "did you mean `next`?"],
  [["--template", "fullstack", "--client", "django", "--backend", "rails"], "Django is a backend stack"],
  [["--template", "mobile"], "there is no template `mobile`"],
  [["--client", "next"], "needs `--template fullstack`"],
  [[...INIT.slice(1), "--owner", "*"], "every agent could write"],
  [["client/docs", ...INIT.slice(1)], "overlaps the scope `client`"],
  [[".", ...INIT.slice(1)], "overlaps the scope"],
])("refuses %j and writes nothing", async (args, message) => {
  const project = sandbox().repo("shop");
  expect(await project.run("init", ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(project.state()).toEqual({});
});

test("an install that is refused leaves no node behind", async () => {
  const project = sandbox()
    .repo("shop", { ".gitignore": "AGENTS.md\nCLAUDE.md\nGEMINI.md\n" })
    .write({ "CLAUDE.md": "Personal\n" });
  const before = project.state();
  expect((await project.json(...INIT)).error.code).toBe("personal");
  expect(project.state()).toEqual(before);
});

test.runIf(hasScript)("in a terminal it asks for the stack that is left out", async () => {
  const project = sandbox().repo("shop");
  const result = await converse(project, "init --template fullstack --client vue", { "Which backend": "\u001b[B\r" });
  expect(result).toMatchObject({ code: 0, showsCursor: true });
  expect(project.read("backend/AGENTS.md")).toContain("NestJS");
});
