import { describe, expect, test } from "vitest";
import { startDashboard } from "../../support/dashboard.js";
import { mcpClient } from "../../support/mcp-client.js";
import { planned, scriptedRunner } from "../../support/runs.js";
import { type Folder, sandbox } from "../../support/sandbox.js";
import { servers, skill, skillTree } from "../../support/skill-tree.js";
import { start } from "../../support/tasks.js";

const APPROVED = ["--allow-run", "mcp:tracker", "mcp:wiki", "hook:stop"];
const REFUND = ".agents/skills/refund/SKILL.md";

async function installed(...flags: string[]) {
  const world = skillTree();
  await world.project.ok("add", "acme/team", ...APPROVED, ...flags);
  world.project.commit();
  return world;
}

async function violations(project: Folder, base = "HEAD") {
  const result = await project.json("check", "--agent", "alice", "--base", base);
  if (result.error) throw new Error(result.error.message);
  return Object.fromEntries(result.violations.map(({ path, reason }) => [path, reason]));
}

async function hookAnswer(project: Folder, tool_name: string, tool_input: object) {
  const input = JSON.stringify({ cwd: project.root, tool_name, tool_input });
  const { stdout } = await project.runWith({ input }, "hook", "pre-tool-use");
  const output = stdout && JSON.parse(stdout).hookSpecificOutput;
  return output ? `${output.permissionDecision}: ${output.permissionDecisionReason}` : "silent";
}

describe("a node's skills", () => {
  test("reach its owner's contract, its paths and a task, under the names that they are installed with", async () => {
    const { project } = await installed("--as", "skill:refund=repay");
    const path = ".agents/skills/repay/SKILL.md";
    const expected = [
      { name: "repay", source: "team", state: "installed", description: "Use it for refund work.", path },
      { name: "audit", source: "team", state: "not-installed" },
      { name: "deploy", source: "team", state: "held" },
    ];
    const { contract, prompt } = await project.json("contract", "alice");
    expect(contract.skills).toEqual(expected);
    const line = `- \`repay\` (\`${path}\`): Use it for refund work.`;
    expect(prompt).toContain(`## Skills\n\n${line}\n- \`audit\` of \`team\` is not installed in this project`);
    expect((await project.json("context", "src/pay/a.ts")).skills).toEqual(expected);
    expect((await project.ok("context", "src/pay")).stdout).toContain(line);
    expect(await project.json("context", "src/web")).not.toHaveProperty("skills");
    expect((await start(project, "alice")).read("TASK.md")).toContain(line);

    project.write({ [path]: skill("other") });
    expect((await project.json("contract", "alice")).contract.hash).toBe(contract.hash);
  });

  test("leave other contracts as they are without any item", async () => {
    const { project } = skillTree();
    await project.ok("add", "acme/team", "--only", "instructions");
    const { contract } = await project.json("contract", "carol");
    await project.ok("add", "acme/team", "--only", "skill", "mcp", "hook", ...APPROVED);
    expect(project.has(REFUND)).toBe(true);
    expect((await project.json("contract", "carol")).contract).toEqual(contract);
  });

  test("are found in place in a source inside the project", async () => {
    const project = sandbox().repo("project", {
      "src/a.ts": "",
      "kit/contexts.yml": "skills: [.skills/*]\ncommands: [.commands/*.md]\n",
      "kit/NODE.md": "---\ntitle: Kit\nowners: [alice]\npaths: [.]\nskills: [lint]\n---\nLint.\n",
      "kit/.skills/lint/SKILL.md": skill("lint"),
      "kit/.commands/go.md": "Go.\n",
    });
    await project.ok("add", "./kit");
    expect((await project.json("contract", "alice")).contract.skills).toMatchObject([
      { path: "kit/.skills/lint/SKILL.md", description: "Use it for lint work." },
    ]);
    project.commit();
    project.write({ "kit/.skills/lint/SKILL.md": skill("other"), "kit/.commands/go.md": "Stop.\n" });
    expect(await violations(project)).toEqual({
      "kit/.commands/go.md": expect.stringContaining("defines an item"),
      "kit/.skills/lint/SKILL.md": expect.stringContaining("is linked as"),
    });
  });

  test("are checked by `verify` against what any tag offers", async () => {
    const { source } = skillTree({ "web/NODE.md": "---\ntitle: Web\nskills: [refnud]\n---\nHydrate.\n" });
    const { findings } = await source.json("verify");
    expect(findings.filter(({ code }) => code === "unknown-skill")).toMatchObject([
      { path: "web/NODE.md", line: 3, message: "this source offers no skill `refnud`", hint: "did you mean `refund`?" },
    ]);
  });
});

describe("check and the hooks", () => {
  test("close an item's files and entries even to an agent that may write beside them", async () => {
    const { project } = await installed();
    project.append("contexts.yml", "agents:\n  alice:\n    allow: [/.agents/skills/, /.mcp.json]\n");
    project.commit();
    const settings = project.read(".mcp.json");
    project.write({
      ".agents/skills/refund/notes.md": "Mine.\n",
      ".mcp.json": settings.replace('"mcpServers": {', '"mcpServers": { "own": { "command": "own" },'),
    });
    expect(await violations(project)).toEqual({});

    const script = ".contexts/items/hook/stop/bin/stop.sh";
    project.write({ ".mcp.json": settings.replace("tracker-server", "other") });
    for (const file of [REFUND, script]) project.append(file, "More.\n");
    project.write({
      "contexts.yml": project.read("contexts.yml").replace("allow_run:", "allow_run:\n  team:mcp:x: a"),
    });
    expect(await violations(project)).toEqual({
      [REFUND]: expect.stringContaining("is part of an item"),
      [script]: expect.stringContaining("is part of an item"),
      ".mcp.json": expect.stringContaining("holds an entry that is installed"),
      "contexts.yml": expect.stringContaining("sets every agent's context"),
    });

    project.git("checkout", ".");
    const write = (file_path: string) => hookAnswer(project, "Write", { file_path, content: "" });
    expect(await write(".claude/skills/refund/SKILL.md")).toMatch(/^deny: .* is part of an item/);
    expect(await write(".claude/skills/own/SKILL.md")).toBe("silent");
    const edit = { file_path: ".mcp.json", old_string: "tracker-server", new_string: "other" };
    expect(await hookAnswer(project, "Edit", edit)).toMatch(/^deny: .* holds an entry/);
  });

  test("pass a tag switch that brings items or takes them away, and nothing more", async () => {
    const { project } = await installed();
    project.git("checkout", "-qb", "work");
    await project.ok("update", "--tag", "review");
    expect(project.has(".agents/skills/audit/run.sh")).toBe(true);
    expect(await violations(project, "main")).toEqual({});
    project.commit();
    expect(await violations(project, "main")).toEqual({});
    project.append(".agents/skills/audit/run.sh", "true\n");
    expect(Object.keys(await violations(project, "main"))).toEqual([".agents/skills/audit/run.sh"]);

    project.git("checkout", ".");
    project.git("branch", "-f", "main");
    await project.ok("update", "--tag", "default");
    expect(project.has(".agents/skills/audit")).toBe(false);
    expect(await violations(project, "main")).toEqual({});
  });

  test("pass the first switch that brings items, which writes `tools`", async () => {
    const { project } = skillTree({ "contexts.yml": "tags:\n  review:\n    skills: [review/*]\n" });
    await project.ok("add", "acme/team");
    project.commit();
    await project.ok("update", "--tag", "review");
    expect(project.read("contexts.yml")).toContain("tools:");
    expect(await violations(project)).toEqual({});
  });

  test("pass what `install` writes where the base has not committed its items", async () => {
    const { project } = await installed();
    project.commit({ ".agents": null, ".claude": null, ".codex": null, ".mcp.json": `${servers("own")}\n` });
    await project.ok("install");
    expect(project.read(".mcp.json")).toContain("tracker-server");
    expect(await violations(project)).toEqual({});
    project.write({ ".mcp.json": project.read(".mcp.json").replace("own-server", "other") });
    expect(Object.keys(await violations(project))).toEqual([".mcp.json"]);
  });

  test("pass what `install` writes in a checkout without links", async () => {
    const { box, project } = await installed();
    const clone = box.clone(project, "clone", "-c", "core.symlinks=false");
    await clone.ok("install");
    expect(await violations(clone)).toEqual({});
  });

  test("refuse an approval, though `contexts` wrote it", async () => {
    const { project } = await installed();
    await project.ok("sync", "--allow-run", "skill:deploy");
    expect(await violations(project)).toHaveProperty(["contexts.yml"]);
  });
});

test("a task's worktree gets the items under `commit: none`", async () => {
  const { project } = await installed("--private");
  const work = await start(project, "alice");
  expect(work.read(".claude/skills/refund/SKILL.md")).toBe(skill("refund"));
  expect(work.has(".contexts/items/hook/stop/bin/stop.sh")).toBe(true);
  expect(work.read(".mcp.json")).toBe(project.read(".mcp.json"));
  await work.ok("status");
  await work.write({ "src/pay/a.ts": "a" }).ok("task", "complete");
  expect(project.git("ls-files")).toBe("src/pay/a.ts\nsrc/web/a.ts");
});

test("a run's worker is told its skills, and has them in its worktree", async () => {
  const { box, project } = await installed();
  const agent = scriptedRunner(box);
  project.append("contexts.yml", agent.runners);
  project.commit();
  agent.script({ implementer: { sh: "cp .claude/skills/refund/SKILL.md src/pay/a.ts" } });
  await planned(project, "Change pay.");
  await project.ok("approve", "job", "-y");
  await project.ok("run", "job");
  expect(agent.calls()[0].prompt).toContain(`- \`refund\` (\`${REFUND}\`): Use it for refund work.`);
  expect(project.git("show", "contexts/job:src/pay/a.ts")).toBe(skill("refund").trimEnd());
});

test("an `AGENTS.md` inside a skill is no instruction, and `why` names the item", async () => {
  const { project } = await installed();
  for (const path of [".agents/skills/refund/AGENTS.md", ".claude/skills/refund/AGENTS.md"]) {
    expect(await project.json("why", path)).toMatchObject({
      ownTexts: [],
      items: [{ name: "refund", source: "team" }],
    });
    expect((await project.ok("context", path)).stdout).not.toContain("A reference");
  }
  expect((await project.ok("why", ".mcp.json")).stdout).toContain("`.mcp.json` holds part of `mcp:wiki` of `team`");
  expect(await project.json("why", ".agents/skills/refund/mine.md")).not.toHaveProperty("items");
  expect((await project.ok("sync")).stderr).not.toContain("bytes");
});

test("a project with items and no targets shows an item's drift everywhere", async () => {
  const box = sandbox();
  box.github("acme/skills", { "skills/refund/SKILL.md": skill("refund") });
  const project = box.repo("project", { "a.ts": "" });
  await project.ok("add", "acme/skills");
  project.commit();
  for (const command of ["context", "contract", "why", "list", "diff", "doctor", "audit"]) await project.ok(command);

  project.append(REFUND, "More.\n");
  const { checks } = await project.json("doctor");
  const summaryOf = (wanted: string) => checks.find(({ name }) => name === wanted).summary;
  expect(summaryOf("lock")).toBe("1 source, 0 targets, 1 item");
  expect(summaryOf("drift")).toBe("1 item");
  const client = await mcpClient(project);
  expect(await client.ask("get_status")).toMatch(/modified +skill:refund/);
  expect(await client.ask("list_items")).toMatch(/skill:refund +\S+ +modified +.agents\/skills\/refund/);
  const { api } = await startDashboard(project);
  expect((await api("targets")).findings).toMatchObject([{ message: "`skill:refund` is modified" }]);
  const fleet = await startDashboard(project, ["--port", "0", "-r"]);
  expect((await fleet.api("repos")).projects).toMatchObject([{ ok: false, result: { drift: { modified: 1 } } }]);
});
