import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { startDashboard } from "../../support/dashboard.js";
import { inboxProject, reply } from "../../support/inbox.js";
import { mcpClient } from "../../support/mcp-client.js";
import { branchesOf, edit, proposed } from "../../support/proposals.js";
import { ownedRepo } from "../../support/runs.js";
import { Folder, type Sandbox, sandbox } from "../../support/sandbox.js";
import { serversFile, skillFile } from "../../support/toolkit.js";

const MINE = {
  "NODE.md": "---\ntitle: Mine\nowners: [me]\n---\n\nSecret: answer in Dutch.\n",
  "cart/NODE.md":
    "---\ntitle: My cart\nowners: [bob]\npaths: [src/cart]\ndecisionLocksCode: true\n---\n\nSecret: sort first.\n",
  "cart/zebra.md": "---\ntitle: Zebra\n---\n\nSecret: zebras are slow.\n",
};
const KIT = {
  ".claude-plugin/plugin.json": '{"name": "kit"}',
  "skills/notes/SKILL.md": skillFile("notes", "Secret: keep notes."),
  "agents/critic.md": "---\nname: critic\ndescription: Reviews.\n---\n\nSecret: be harsh.\n",
  ".mcp.json": serversFile("diary"),
};
const TEXT = "src/cart/.contexts.local.md";
const RULE = "src/cart/.claude/rules/contexts.local.md";
const SKILL = ".agents/skills/notes/SKILL.md";
const PRIVATE_LOCK = ".git/contexts/private/contexts.lock";
const ANY_TRACE = /Secret|me\/mine|me\/kit|\bmine\b|diary|critic|contexts\.local/;

async function addPrivately(box: Sandbox, project: Folder) {
  const [mine, kit] = [box.github("me/mine", MINE), box.github("me/kit", KIT)];
  await project.ok("add", "me/mine", "--private");
  await project.ok("add", "me/kit", "--private", "--tool", "claude", "codex", "--allow-run", "mcp:diary");
  return { mine, kit };
}

async function besideTeam(manifest?: string) {
  const { box, home, agent } = await ownedRepo(manifest);
  return { box, agent, project: home, team: box.sub("github/acme/tree.git"), ...(await addPrivately(box, home)) };
}

async function hookAnswer(project: Folder, tool_name: string, tool_input: object) {
  const input = JSON.stringify({ cwd: project.root, tool_name, tool_input });
  const { stdout } = await project.runWith({ input }, "hook", "pre-tool-use");
  const output = stdout && JSON.parse(stdout).hookSpecificOutput;
  return output ? `${output.permissionDecision}: ${output.permissionDecisionReason}` : "silent";
}

const origins = (entries) => entries.map(({ source, path, scope }) => `${source}:${path}${scope ? ` ${scope}` : ""}`);

describe("`why` and `context`", () => {
  test("mark private text and items, and go on without them while their lock is broken", async () => {
    const { project } = await besideTeam();
    const why = await project.json("why", "src/cart/main.txt");
    expect(why.targets.map(({ scope }) => scope)).toEqual([undefined, "private"]);
    expect(why.sources).toMatchObject([{ name: "tree" }, { name: "mine", scope: "private" }]);
    expect(why.writers).toMatchObject([{ agent: "ann", needsApproval: false }]);
    expect((await project.ok("why", "src/cart")).stdout).toMatch(/^src\/cart \(private\) .*\n {2}mine:NODE.md/m);
    expect((await project.ok("why", SKILL)).stdout).toContain("holds part of `skill:notes` of `kit` (private)");

    const context = await project.json("context", "src/cart");
    const team = ["tree:NODE.md", "tree:cart/NODE.md"];
    expect(origins(context.nodes)).toEqual([...team, "mine:NODE.md private", "mine:cart/NODE.md private"]);
    expect(origins(context.omitted)).toEqual(["mine:cart/zebra.md private"]);
    const tight = await project.json("context", "src/cart", "--query", "search zebra", "--budget", `${context.tokens}`);
    expect(tight).toMatchObject({ tokens: context.tokens, findings: [] });

    const client = await mcpClient(project);
    expect(await client.ask("get_context", { paths: ["src/cart"] })).toMatch(/Use tabs[^]*\(private\)[^]*in Dutch/);
    expect(await client.ask("search_nodes", { query: "zebra" })).toMatch(/zebra\.md.*\(private\)/);
    expect(await client.ask("read_node", { path: "cart/zebra.md" })).toMatch(/\(private\)[^]*zebras are slow/);
    expect(await client.ask("read_node", { path: "cart" })).toContain("Rules of Cart");
    expect(await client.ask("list_items")).toContain("skill:notes (private)");

    project.write({ [PRIVATE_LOCK]: "{" });
    const findings = [{ code: "invalid-lock", severity: "warning", scope: "private" }];
    expect(await project.json("why", "src/cart")).toMatchObject({ exit: 0, sources: [{ name: "tree" }], findings });
    const without = await project.json("context", "src/cart");
    expect(without).toMatchObject({ exit: 0, findings });
    expect(origins(without.nodes)).toEqual(team);
    expect((await project.json("check", "--agent", "ann", "--base", "HEAD")).violations).toEqual([]);
    expect(await hookAnswer(project, "Write", { file_path: "src/cart/a.txt", content: "" })).toBe("silent");
    const draft = ["--file", "src/cart/main.txt", "--dry-run"];
    expect((await project.json("propose", "--node", "cart/zebra.md", ...draft)).error.code).toBe("usage");
  });

  test("work in a repo that has only private sources, of which `import` and `init` take nothing", async () => {
    const box = sandbox();
    const project = box.repo("work/project", { "AGENTS.md": "Ours.\n", "src/cart/main.txt": "" });
    await addPrivately(box, project);
    const rules =
      "mappings:\n  .: { context_source: a.md }\ntags:\n  review:\n    mappings:\n      .: { context_source: b.md }\n";
    box.github("me/rules", { "contexts.yml": rules, "a.md": "Secret: write.\n", "b.md": "Secret: read.\n" });
    await project.ok("add", "me/rules", "--private");
    expect(await project.json("why", "src/cart")).toMatchObject({
      ownTexts: [{ path: "AGENTS.md" }],
      targets: [
        { target: ".", scope: "private" },
        { target: "src/cart", scope: "private" },
      ],
    });
    expect((await project.ok("context", "src/cart")).stdout).toMatch(/Ours[^]*\(private\)[^]*write[^]*sort first/);
    const tagged = await project.json("context", "--tag", "review");
    expect(tagged.nodes[1]).toMatchObject({ path: "b.md", file: ".contexts.local.md", scope: "private" });
    expect(await project.json("doctor")).toMatchObject({ exit: 0, kinds: ["project"] });
    expect((await box.sub("work").ok("status", "-r")).stdout).not.toContain("has no lock");
    expect((await box.sub("work").json("update", "-r", "rules")).exit).toBe(0);

    edit(project, ".contexts.local.md", "write", "write well");
    expect((await project.json("propose", "--dry-run")).proposals).toMatchObject([
      { source: "rules", files: ["a.md"] },
    ]);
    const imported = await project.ok("import", "--to", "../lifted");
    expect(JSON.stringify([imported, box.sub("work/lifted").state()])).not.toMatch(ANY_TRACE);
    expect(box.sub("work/lifted").read("NODE.md")).toContain("Ours.");
    expect(JSON.stringify(await project.ok("init", "--dry-run", "--json"))).not.toMatch(ANY_TRACE);

    project.write({ [PRIVATE_LOCK]: "{" });
    expect((await project.ok("context")).stdout).toContain("Ours.");
  });
});

test("what a teammate or CI can see is the same with private sources as without", async () => {
  const { box, home: project } = await ownedRepo();
  const commands = [
    ["contract", "ann"],
    ["contract", "bob"],
    ["contract"],
    ["audit", "--sbom"],
    ["codeowners", "--dry-run"],
    ["tree"],
    ["verify", "--drift"],
  ];
  const dashboard = await startDashboard(project);
  const seen = async () => ({
    outputs: await Promise.all(commands.map((command) => project.json(...command))),
    pages: await Promise.all(["targets", "repos"].map((page) => dashboard.api(page))),
  });
  const before = await seen();
  expect(before.outputs.map(({ exit }) => exit)).toEqual(commands.map(() => 0));
  await addPrivately(box, project);
  project.append(TEXT, "Secret: an edit, with a hidden \u202e character.\n");
  project.write({ [SKILL]: null });
  expect(await seen()).toEqual(before);
});

test("`check` passes over private outputs, and the hook guards them", async () => {
  const { project } = await besideTeam();
  const violations = async () =>
    (await project.json("check", "--agent", "bob", "--base", "HEAD")).violations.map(({ path }) => path);
  project.append(TEXT, "An edit.\n");
  project.append(SKILL, "An edit.\n");
  expect(await violations()).toEqual([]);
  await project.ok("install", "--force");
  expect(await violations()).toEqual([]);

  for (const file_path of [TEXT, SKILL, ".claude/skills/notes/SKILL.md", ".claude/agents/critic.md"]) {
    expect(await hookAnswer(project, "Write", { file_path, content: "" })).toMatch(
      /^deny: .* from a private source; change it there, then run `contexts update --private`/,
    );
  }
  const rule = { file_path: RULE, old_string: "Dutch", new_string: "French" };
  expect(await hookAnswer(project, "Edit", rule)).toMatch(/^deny: .* installed by `contexts`/);
  const member = { file_path: ".mcp.json", old_string: '"-y"', new_string: '"-n"' };
  expect(await hookAnswer(project, "Edit", member)).toMatch(/^deny: .*holds an entry/);
  expect(await hookAnswer(project, "Write", { file_path: "src/cart/a.txt", content: "" })).toBe("silent");

  edit(project, ".mcp.json", '"mcpServers": {', '"mcpServers": { "other": { "command": "other" },');
  project.git("add", "--force", TEXT);
  expect(await violations()).toEqual([".mcp.json", TEXT]);
});

test("`propose` sends each edit to the source that it came from, and to no other", async () => {
  const { box, project, team, mine, kit } = await besideTeam();
  edit(project, RULE, "sort first", "sort last");
  edit(project, SKILL, "keep notes", "keep short notes");
  const local = await project.json("propose", "--local");
  expect(local).toMatchObject({ proposals: [], findings: [{ code: "private" }, { code: "private" }] });
  expect(project.git("status", "--porcelain")).toBe("");

  edit(project, "src/cart/AGENTS.md", "Use tabs", "Use spaces");
  expect((await project.json("propose", "skill:notes", "--patch")).proposals).toMatchObject([
    { source: "kit", scope: "private", patchFile: ".contexts/patches/private/kit.patch" },
  ]);
  expect((await project.ok("propose", "--dry-run")).stdout).toContain("to `me/mine` (private)");
  await project.ok("propose");
  expect(proposed(team)).toEqual({ "NODE.md": team.read("NODE.md").replace("tabs", "spaces") });
  expect(proposed(mine)).toEqual({ "cart/NODE.md": MINE["cart/NODE.md"].replace("first", "last") });
  expect(proposed(kit)).toEqual({ "skills/notes/SKILL.md": skillFile("notes", "Secret: keep short notes.") });
  await project.ok("status");
  expect(project.git("status", "--porcelain")).toBe("");

  const { root } = box.write({ "draft.md": "New.\n" });
  const sendNode = (node: string) => project.json("propose", "--node", node, "--file", `${root}/draft.md`, "--dry-run");
  expect((await sendNode("cart/zebra.md")).proposals).toMatchObject([{ source: "mine", scope: "private" }]);
  expect((await sendNode("search/new.md")).proposals).toMatchObject([{ source: "tree" }]);
  expect((await sendNode("cart/new.md")).error.message).toContain("could each take");

  edit(project, ".mcp.json", '"-y"', '"-n"');
  expect((await project.json("propose")).error.code).toBe("unplaceable");
  edit(project, "src/search/AGENTS.md", "Rules of", "Laws of");
  expect((await project.json("propose")).findings).toMatchObject([{ code: "unplaceable", scope: "private" }]);
  expect(branchesOf(team)).toHaveLength(2);
});

test("`doctor` checks private sources by themselves, and counts their text against the budget", async () => {
  const { project } = await besideTeam("budget: 200\n");
  const problems = async () => {
    const { checks } = await project.sub("src/cart").json("doctor");
    return checks.flatMap(({ name, findings }) => findings.map(({ code }) => `${name}: ${code}`));
  };
  await project.ok("status");
  expect(await problems()).toEqual(["size (private): over-budget"]);
  project.write({ [SKILL]: null });
  expect(await problems()).toEqual(["drift (private): missing", "size (private): over-budget"]);
  project.write({ [PRIVATE_LOCK]: "{" });
  expect(await problems()).toEqual(["lock (private): invalid-lock"]);
});

test("no prompt, record or report of a run has private text", async () => {
  const { project, agent } = await besideTeam();
  const result = { goal: "Sort the cart", acceptanceCriteria: "It is sorted" };
  agent.script({ planner: { result }, implementer: { write: { "src/cart/main.txt": "sorted" } } });
  const { id, folder } = await project.json("plan", "--prompt", "I need the cart sorted like a zebra");
  expect(await project.json("run", id, "-y")).toMatchObject({ exit: 0, status: "done" });
  const report = fs.readFileSync((await project.json("runs", "report", id)).file, "utf8");
  expect(agent.calls()[0].prompt).toContain("Use tabs");
  const records = new Folder(folder, project.env).state();
  expect(JSON.stringify([agent.calls().map(({ prompt }) => prompt), records, report])).not.toMatch(ANY_TRACE);
});

test("the inbox's agent, whose answer is posted, gets no private text or item", async () => {
  const { box, agent, home, github, script, pollOnce } = await inboxProject();
  await addPrivately(box, home);
  script(reply("Use tabs.", { sh: "find . -type f > $RUNNER_FOLDER/files" }));
  github.open("ann", "@agent is the cart a zebra?");
  expect((await pollOnce()).items).toMatchObject([{ state: "done" }]);
  expect(agent.calls()[0].prompt).not.toMatch(ANY_TRACE);
  expect(agent.read("files")).toContain("src/cart/main.txt");
  expect(agent.read("files")).not.toMatch(ANY_TRACE);
});

test("an edit of a private folder's text is written to that folder, and installed again", async () => {
  const { box, home: project } = await ownedRepo();
  const folder = box.sub("mine").write(MINE);
  await project.ok("add", "../mine", "--private");
  project.append(TEXT, "\nSecret: count twice.\n");
  edit(project, TEXT, "in Dutch", "in French");
  await project.ok("propose");
  expect(folder.read("NODE.md")).toContain("in French");
  expect(folder.read("cart/NODE.md")).toContain("count twice");
  expect(project.read(RULE)).toMatch(/in French[^]*count twice/);
  await project.ok("status");
  expect(project.git("status", "--porcelain")).toBe("");
});
