import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";
import { installShop, node, pinUnchecked, SHOP_CODE, SHOP_TREE } from "../../support/trees.js";

const contractOf = async (project, agent) => (await project.json("contract", agent)).contract;
const writersOf = async (project, path) => (await project.json("why", path)).writers.map(({ agent }) => agent);
const reads = ({ read }) => read.map(({ path, reason }) => `${reason} ${path.replace(".contexts/cache/shop/", "")}`);

test("every owner is an agent, in any letter case", async () => {
  const { project } = await installShop();
  expect((await project.ok("contract")).stdout).toMatchInlineSnapshot(`
    "AGENT  ARCHETYPE    NODES  WRITES
    Alice  implementer  2      src/pay/**
    bob    implementer  1      src/pay/ledger/**
    carol  implementer  1      src/web/**
    dave   implementer  1      nothing
    lead   implementer  2      nothing
    "
  `);
  expect((await contractOf(project, "@ALICE")).agentId).toBe("Alice");
  expect(await project.json("contract", "alicia")).toMatchObject({ exit: 2, error: { hint: "did you mean `Alice`?" } });
});

test("an agent reads what it owns, the ancestors and the soft links, and every path opens", async () => {
  const { project } = await installShop();
  const contract = await contractOf(project.sub("src/web"), "alice");
  expect(reads(contract)).toEqual([
    "ancestor NODE.md",
    "owned payments/NODE.md",
    "owned payments/refunds.md",
    "soft-link security/secrets.md",
  ]);
  expect(
    [...contract.read.map(({ path }) => path), ...contract.mayDiscover].filter((path) => !project.has(path)),
  ).toEqual([]);
  expect(contract.writeBoundary.allow).toEqual(["src/pay/**"]);
  expect(contract.writeBoundary.deny).toEqual(
    expect.arrayContaining(["src/pay/ledger/**", "contexts.lock", "AGENTS.md"]),
  );
  const { stdout } = await project.ok("contract", "alice");
  expect(stdout).toContain("Amounts are whole cents.");
  expect(stdout).toContain(contract.hash);
});

test("what the budget leaves out may be discovered", async () => {
  const { project } = await installShop();
  project.append("contexts.yml", "agents:\n  alice: { budget: 1 }\n");
  const contract = await contractOf(project, "alice");
  expect(reads(contract)).toEqual(["ancestor NODE.md", "owned payments/NODE.md"]);
  expect(contract.mayDiscover).toEqual(
    expect.arrayContaining([".contexts/cache/shop/payments/refunds.md", ".contexts/cache/shop/security/secrets.md"]),
  );
});

test("the deepest governing node decides who may write", async () => {
  const { source, project } = await installShop({
    "payments/ledger/audit.md": node({ paths: "[src/pay/ledger/audit]", owners: "[erin]" }),
    "docs/NODE.md": node({ owners: "[*]", paths: "[docs]" }),
    "sql/NODE.md": node({ owners: "[dave]", paths: '["src/pay/**/*.sql", src/web/schema.ts]' }),
  });
  await pinUnchecked(
    { source, project },
    { "broken/NODE.md": node({ owners: "[Ada Lovelace]", paths: "[src/web/broken]" }) },
  );
  const expected = {
    "src/pay/charge.ts": ["Alice"],
    "src/payroll/a.ts": [],
    "src/pay/ledger/post.ts": ["bob"],
    "src/pay/ledger/audit/new.ts": ["bob", "erin"],
    "src/pay/up/1.sql": ["dave"],
    "src/web/schema.ts": ["dave"],
    "src/web/broken/a.ts": [],
    "docs/a.md": ["Alice", "bob", "carol", "dave", "erin", "lead"],
    "README.md": [],
  };
  for (const [path, agents] of Object.entries(expected)) {
    expect(await writersOf(project, path), path).toEqual(agents);
  }
  expect((await project.ok("why", "README.md")).stdout).toContain(
    "No agent may write there: it is governed by no node",
  );
});

test("an agent whose nodes govern no code writes nothing, and is told how to change that", async () => {
  const { project } = await installShop();
  expect((await contractOf(project, "lead")).writeBoundary).toMatchObject({
    allow: [],
    note: expect.stringContaining("`paths:`"),
  });
});

test("the manifest adds agents, with their own limits and checks", async () => {
  const { project } = await installShop();
  project.append(
    "contexts.yml",
    `agents:
  bot: { owners: ["@alice", carol], allow: [./README.md], deny: ["*.sql"], requires: [bob], checks: npm test }
  critic: { owners: alice, archetype: reviewer }
`,
  );
  expect((await project.run("status")).code).toBe(0);
  const bot = await contractOf(project, "bot");
  expect(bot).toMatchObject({
    requires: ["bob"],
    writeBoundary: { allow: ["src/pay/**", "src/web/**", "/README.md"] },
  });
  expect(bot.gates.map(({ command }) => command)).toEqual(["contexts check --agent bot", "npm test"]);
  expect(await writersOf(project, "README.md")).toEqual(["bot"]);
  expect(await writersOf(project, "src/pay/a.SQL")).toEqual(["Alice"]);
  expect(await contractOf(project, "critic")).toMatchObject({ archetype: "reviewer", writeBoundary: { allow: [] } });
});

test.each([
  ["bot: { owners: [alise] }", "`bot` acts for `alise`, who is in no installed tree"],
  ["bot: { requires: [nobody] }", "`bot` requires `nobody`, which is no agent"],
  ["alice: { requires: [bob] }\n  bob: { requires: [alice] }", "agents require each other: alice -> bob -> alice"],
])("refuses the agents %s", async (agents, message) => {
  const { project } = await installShop();
  project.append("contexts.yml", `agents:\n  ${agents}\n`);
  expect(await project.json("contract")).toMatchObject({ exit: 2, error: { message } });
});

test("what an agent's limits are made of is never writable, whatever it is allowed", async () => {
  const tree = Object.entries(SHOP_TREE).map(([file, text]) => [`context/${file}`, text]);
  const project = sandbox().repo("project", {
    ...SHOP_CODE,
    ...Object.fromEntries(tree),
    "src/pay/RULES.md": "Ours.\n",
    "src/pay/RULES.project.md": "A layer.\n",
    "contexts.yml": "local:\n  src/pay: { context_source: src/pay/RULES.project.md }\n",
  });
  await project.ok("add", "./context", "--link-as", "AGENTS.md", "RULES.md");
  project.append("contexts.yml", 'agents:\n  root: { allow: ["**"] }\n');
  const closed =
    `src/web/AGENTS.md src/web/rules.md src/pay/RULES.project.md AGENTS.override.md src/pay/x/.contexts.md .contexts/files/a.md
    context/payments/NODE.md context/NODE.md context/contexts.yml specs/a.md contexts.yml Contexts.Lock .claude/settings.local.json
    src/pay/.claude/settings.json .codex/config.toml .mcp.json .git/hooks/pre-commit`.split(/\s+/);
  for (const path of closed) {
    expect(await writersOf(project, path), path).toEqual([]);
  }
  expect(await writersOf(project, "src/pay/RULES.md")).toEqual(["Alice"]);
  expect(await writersOf(project, "context/security/secrets.md")).toEqual(["root"]);
  const { deny } = (await contractOf(project, "root")).writeBoundary;
  expect(deny.filter((pattern) => pattern.includes(".project."))).toEqual(["RULES.project.md"]);
});

test("code under a locked decision needs a person's approval", async () => {
  const { project } = await installShop({
    "payments/NODE.md": node({ owners: "[alice]", paths: "[src/pay]", decisionLocksCode: "true" }),
  });
  const approvals = async (agent) =>
    (await contractOf(project, agent)).gates.filter(({ verificationMethod }) => verificationMethod === "approval");
  for (const agent of ["alice", "bob"]) {
    expect(await approvals(agent)).toMatchObject([{ gateType: "blocking", paths: ["src/pay/**"] }]);
  }
  expect(await approvals("carol")).toEqual([]);
  expect((await project.json("why", "src/pay/ledger/a.ts")).writers).toMatchObject([
    { agent: "bob", needsApproval: true },
  ]);
});

test("the same manifest and lock give the same contract in any clone, and other text another hash", async () => {
  const { box, source, project } = await installShop(
    {},
    { "AGENTS.md": "Ours.\n", "src/pay/CLAUDE.md": "See [it](charge.ts).\n" },
  );
  const contract = await contractOf(project, "alice");
  box.write({ store: null });
  expect(await contractOf(box.clone(project, "clone", "-c", "core.autocrlf=true"), "alice")).toEqual(contract);
  source.commit({ "payments/refunds.md": `${SHOP_TREE["payments/refunds.md"]}More.\n` });
  await project.ok("update");
  expect((await contractOf(project, "alice")).hash).not.toBe(contract.hash);
});

test("an agent's tag changes its prompt, never the checkout", async () => {
  const { project } = await installShop({
    "contexts.yml": "tags:\n  review:\n    mappings:\n      .: { context_source: .plain/review.md }\n",
    ".plain/review.md": "Look for rounding errors.\n",
  });
  project.append("contexts.yml", "agents:\n  critic: { owners: [alice], tag: review }\n");
  const before = project.state();
  expect((await project.ok("contract", "critic")).stdout).toContain("Look for rounding errors.");
  expect((await project.ok("contract", "alice")).stdout).not.toContain("Look for rounding errors.");
  expect(project.state()).toEqual(before);
});
