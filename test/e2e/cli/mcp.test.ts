import fs from "node:fs";
import { expect, test } from "vitest";
import { mcpClient } from "../../support/mcp-client.js";
import { sandbox } from "../../support/sandbox.js";
import { installShop, linksOf, node, SHOP_TREE } from "../../support/trees.js";

test.each(["legacy", "auto"])("lists described tools to a client that negotiates as %s", async (mode) => {
  const { project } = await installShop();
  const client = await mcpClient(project, { options: { versionNegotiation: { mode } } });
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual([
    "get_context",
    "search_nodes",
    "read_node",
    "get_contract",
    "check_paths",
    "get_status",
    "list_items",
    "propose_change",
  ]);
  for (const { name, annotations, description, inputSchema } of tools) {
    expect(annotations).toMatchObject({ readOnlyHint: name !== "propose_change", destructiveHint: false });
    expect(description).toBeTruthy();
    expect(Object.values(inputSchema.properties).filter((field) => !field.description)).toEqual([]);
  }
  expect(client.getInstructions()).toContain("get_context");
  expect(await client.ask("get_status")).toBe("No drift in 3 targets");
});

test("answers as the commands do, with paths from the root wherever it started, and writes nothing", async () => {
  const { project } = await installShop();
  const before = project.state();
  const client = await mcpClient(project.sub("src/web"));
  const printed = async (...args) => (await project.ok(...args)).stdout.trimEnd();
  expect(await client.ask("get_context", { paths: ["src/pay/charge.ts"], query: "refund", budget: 500 })).toBe(
    await printed("context", "src/pay/charge.ts", "--query", "refund", "--budget", "500"),
  );
  expect(await client.ask("get_context")).toBe(await printed("context", "src/web"));
  expect(await client.ask("get_contract")).toBe(await printed("contract"));
  expect(await client.ask("get_contract", { agent: "bob", with_text: true })).toBe(await printed("contract", "bob"));
  expect(await client.ask("get_contract", { agent: "bob" })).not.toContain("append-only");
  expect(project.state()).toEqual(before);
});

test("a search leads to a node, which opens by every name that an agent may have seen", async () => {
  const { project } = await installShop({ "payments/café menu.md": node({ title: "Menu" }, "Tips are optional.") });
  const client = await mcpClient(project);
  const found = await client.ask("search_nodes", { query: "refunding", limit: 1 });
  expect(found).toMatch(/^- \[Refunds\]\(\S+\): When money goes back \(\d+ tokens\)\n- 1 more left out: .*$/);
  expect(await client.ask("search_nodes", { query: "zeppelin" })).toContain("No node matches");

  const [file] = linksOf(found);
  const installed = linksOf(project.read("src/pay/AGENTS.md")).find((link) => link.endsWith("refunds.md"));
  const names = [file, project.path(file), installed, "shop:payments/refunds.md", "/payments/refunds.md#top"];
  for (const path of names) expect(await client.ask("read_node", { path })).toContain("reverses one charge");
  for (const path of ["payments/café menu.md", "payments/caf%C3%A9%20menu.md"]) {
    expect(await client.ask("read_node", { path })).toContain("Tips are optional");
  }
  expect(await client.ask("read_node", { path: "payments/" })).toMatch(/whole cents.*\[Secrets\].*\[Ledger\]/s);
  expect(await client.ask("read_node", { path: "." })).toContain("Ship small changes");
});

test("a path that two sources have must be qualified", async () => {
  const { box, project } = await installShop();
  box.github("acme/other", { "NODE.md": node({ title: "Other" }, "Another root.") });
  await project.ok("add", "acme/other");
  const client = await mcpClient(project);
  expect(await client.refusal("read_node", { path: "NODE.md" })).toMatch(/hint: name one of .*`other:NODE.md`/);
  expect(await client.ask("read_node", { path: "other:NODE.md" })).toContain("Another root.");
});

test("opens no file that is not a node, and gives the pinned text of one whose copy was replaced", async () => {
  const { box, project } = await installShop({}, { "notes.md": "private" });
  box.write({ "outside.md": "private" });
  const cached = ".contexts/cache/shop/payments/refunds.md";
  project.write({ [cached]: { link: project.path("notes.md") } });
  const client = await mcpClient(project);
  const others = ["notes.md", "../outside.md", box.path("outside.md"), "shop:../../../notes.md", "contexts.lock"];
  for (const path of [...others, "payments/the flow.svg"]) {
    expect(await client.refusal("read_node", { path })).toContain("is not a node");
  }
  expect(await client.ask("read_node", { path: cached })).toContain("reverses one charge");
});

test("checks paths for the agent of the call, else of the flag, else of the environment, else for all", async () => {
  const { project } = await installShop();
  const paths = ["src/pay/new.ts", "src/pay/ledger/post.ts", "src/pay/AGENTS.md", "../elsewhere"];
  const env = { CONTEXTS_AGENT: "bob" };
  const flagged = await mcpClient(project, { args: ["--agent", "alice"], env });
  expect((await flagged.ask("check_paths", { paths })).split("\n")).toEqual([
    "allowed: `src/pay/new.ts` is governed by `shop:payments/NODE.md`, which `Alice` owns",
    "denied: `src/pay/ledger/post.ts` is governed by `shop:payments/ledger/NODE.md`, owned by `bob`; ask `bob`",
    expect.stringMatching(/^denied: `src\/pay\/AGENTS.md` is installed by `contexts`/),
    "denied: `../elsewhere` is outside the project",
  ]);
  expect(await flagged.ask("check_paths", { paths: [paths[0]], agent: "carol" })).toMatch(/^denied/);
  expect(await (await mcpClient(project, { env })).ask("get_contract")).toMatch(/^# Contract of `bob`/);
  const anonymous = await mcpClient(project, { env: { CONTEXTS_AGENT: "" } });
  expect(await anonymous.ask("check_paths", { paths: [paths[1]] })).toMatch(/^allowed only for `bob`/);
});

test("checks a write through a link where it lands too", async () => {
  const { box, project } = await installShop({}, { "src/pay/web": { link: "../web" } });
  box.write({ door: { link: project.root } });
  const client = await mcpClient(project, { args: ["--agent", "alice"] });
  const paths = ["src/pay/web/new.ts", "src/pay/web/../new.ts", box.path("door/src/pay/new.ts")];
  expect((await client.ask("check_paths", { paths })).split("\n")).toEqual([
    expect.stringMatching(/^denied: `src\/pay\/web\/new.ts` leads to `src\/web\/new.ts`.*ask `carol`$/),
    "denied: `src/pay/new.ts` leads to `src/new.ts`, which is governed by no node",
    expect.stringMatching(/^allowed: `src\/pay\/new.ts`/),
  ]);
});

test("errors are tool errors with a hint, free of colour, and the server carries on", async () => {
  const { project } = await installShop();
  const client = await mcpClient(project, { env: { FORCE_COLOR: "1" } });
  expect(await client.refusal("get_contract", { agent: "carl" })).toBe(
    "error: there is no agent `carl`\nhint: did you mean `carol`?",
  );
  expect(await client.refusal("read_node", { path: "payments/refund.md" })).toContain("mean `payments/refunds.md`?");
  expect(await client.refusal("get_context", { paths: ["../x"] })).toContain("outside the project");
  expect(await client.refusal("get_context", { path: "src" })).toContain("path");
  expect(await client.refusal("get_context", { budget: -1 })).toContain("budget");
  expect(await client.ask("get_status")).toContain("No drift");
});

test("follows the project from before its first lock, through an update and an edit", async () => {
  const box = sandbox();
  const source = box.github("acme/shop", SHOP_TREE);
  const project = box.repo("project", { "src/web/page.ts": "" });
  const client = await mcpClient(project, { args: ["--agent", "carol"] });
  expect(await client.refusal("get_status")).toContain("hint: install a first source");

  await project.ok("add", "acme/shop");
  const paths = ["src/web/page.ts"];
  const answers = () =>
    Promise.all([
      client.ask("read_node", { path: "web" }),
      client.ask("get_context", { paths }),
      client.ask("search_nodes", { query: "hydrate" }),
      client.ask("check_paths", { paths }),
    ]);
  const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));
  expect(await answers()).toEqual(matching(/on the server/, /on the server/, /^No node/, /^allowed/));

  source.commit({
    "web/NODE.md": node({ title: "Web", owners: "[erin]", paths: "[src/web]" }, "Hydrate late."),
    "design.md": node({ owners: "[carol]" }),
  });
  await project.ok("update");
  expect(await answers()).toEqual(matching(/Hydrate late/, /Hydrate late/, /\[Web\]/, /^denied.*ask `erin`/));

  project.append("src/web/AGENTS.md", "An edit.\n");
  expect(await client.ask("get_status")).toMatch(/modified +src\/web\/AGENTS.md/);
});

test("serves a fresh clone, and notices when its cache arrives", async () => {
  const { box, project } = await installShop();
  const clone = box.clone(project, "clone");
  fs.rmSync(box.path("store"), { recursive: true });
  const client = await mcpClient(clone);
  expect(await client.ask("read_node", { path: "payments/ledger" })).toContain("append-only");
  expect(await client.ask("get_context")).toContain("contexts install");
  await clone.ok("install");
  expect(await client.ask("get_context")).not.toContain("contexts install");
});

test("serves a tree repo as it is being edited", async () => {
  const tree = sandbox().repo("tree", SHOP_TREE);
  const client = await mcpClient(tree);
  expect(await client.ask("read_node", { path: "web" })).toContain("on the server");
  tree.append("web/NODE.md", "Hydrate late.\n");
  expect(await client.ask("search_nodes", { query: "hydrate" })).toContain("[Web](web/NODE.md)");
});

test("writes only the protocol to stdout, and ends when stdin closes", async () => {
  const { project } = await installShop();
  expect(await project.runWith({ input: "" }, "mcp")).toEqual({ code: 0, stdout: "", stderr: "" });
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const input = `not JSON\n${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`;
  const { code, stdout } = await project.runWith({ input }, "mcp", "--verbose");
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ id: 1, result: { serverInfo: { name: "contexts" } } });
});

test("the search that warms the index prints nothing into the protocol", async () => {
  const { project } = await installShop();
  const client = await mcpClient(project);
  const errors = [];
  client.onerror = (error) => errors.push(error);
  await client.ask("search_nodes", { query: "payments" });
  expect(errors).toEqual([]);
});
