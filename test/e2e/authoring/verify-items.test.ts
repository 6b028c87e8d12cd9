import { expect, test } from "vitest";
import { node } from "../../support/nodes.js";
import { sandbox } from "../../support/sandbox.js";

const skill = (name: string, body = "Do it.\n") => `---\nname: ${name}\ndescription: Use it for ${name}.\n---\n${body}`;
const hook = (command: string) => JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } });
const faults = ({ findings }) =>
  findings
    .filter(({ severity }) => severity !== "note")
    .map(({ severity, code, path, line }) => `${severity} ${code} ${path}:${line}`);
const TOKEN = `ghp_${"wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"}`;

test("every fault of every item is reported in one run, under all tags", async () => {
  const source = sandbox().repo("source", {
    "contexts.yml":
      "skills:\n  - skills\n  - gone\nmcp: [servers.json, broken.json]\nhooks: hooks.json\ntags:\n  review:\n    subagents: [agents/*.md, none/*.md]\n",
    "skills/Bad_Name/SKILL.md": skill("Bad_Name"),
    "skills/broken/SKILL.md": "---\nname: broken\n",
    "skills/colon/SKILL.md": "---\nname: colon\ndescription: Use it: now\n---\n",
    "skills/hidden/SKILL.md": skill("hidden", "Do\u{e0041}\u{e0042} it.\n"),
    "skills/hidden/run.sh": `echo\necho ${TOKEN}\n`,
    "skills/links/SKILL.md": skill("links", "[a](a.md) [dir](scripts/)\n[b](b.md)\n[c](../../contexts.yml)\n"),
    "skills/links/a.md": "A\n",
    "skills/links/scripts/run.sh": "echo\n",
    "skills/long/SKILL.md": `---\nname: other\ndescription: ${"x".repeat(1025)}\n---\n`,
    "skills/windows/SKILL.md": `\ufeff${skill("windows").replaceAll("\n", "\r\n")}`,
    "servers.json": '{"mcpServers": {\n"good": {"command": "x"},\n"bad": {}\n}}',
    "broken.json": "{\n  nonsense",
    "hooks.json": hook("$CLAUDE_PLUGIN_ROOT/bin/stop.sh"),
    "agents/plain.md": "Review it.\n",
  });
  const result = await source.json("verify");
  expect(result.exit).toBe(5);
  expect(faults(result)).toEqual([
    "warning no-description agents/plain.md:1",
    "error invalid-item broken.json:2",
    "error no-match contexts.yml:3",
    "warning no-match contexts.yml:8",
    "warning missing-file hooks.json:1",
    "error invalid-item servers.json:3",
    "error skill-spec skills/Bad_Name/SKILL.md:2",
    "error invalid-item skills/broken/SKILL.md:1",
    "warning skill-spec skills/colon/SKILL.md:3",
    "error hidden-text skills/hidden/SKILL.md:5",
    "error secret skills/hidden/run.sh:2",
    "error dead-link skills/links/SKILL.md:6",
    "warning uninstalled-link skills/links/SKILL.md:7",
    "warning skill-spec skills/long/SKILL.md:2",
    "error skill-spec skills/long/SKILL.md:3",
  ]);
  expect(result.findings).toContainEqual(
    expect.objectContaining({
      code: "left-out",
      path: "hooks.json",
      message: expect.stringContaining("OpenCode does not get"),
    }),
  );
  expect(JSON.stringify(result)).not.toMatch(/\\u0000|ghp_/);
});

test("a repo with no manifest is verified as it stands, past a broken plugin manifest, and `add` forgives the spec", async () => {
  const box = sandbox();
  const source = box.repo("source", { "skills/Big/SKILL.md": skill("Big"), "skills/ok/SKILL.md": skill("ok") });
  const project = box.repo("project", { "README.md": "" });
  await project.ok("add", "../source");
  expect(project.has(".agents/skills/Big/SKILL.md")).toBe(true);
  source.write({ ".claude-plugin/plugin.json": "{" });
  const result = await source.json("verify");
  expect(result.items).toBe(2);
  expect(faults(result)).toEqual([
    "error invalid-item .claude-plugin/plugin.json:1",
    "error skill-spec skills/Big/SKILL.md:2",
  ]);
});

test("the files of items are no nodes, for authors and for projects", async () => {
  const box = sandbox();
  const source = box.repo("source", {
    "contexts.yml": "skills: skills\ntags:\n  review:\n    commands: commands\n",
    "NODE.md": node("Root", "owners: [ada]"),
    "skills/pdf/SKILL.md": skill("pdf"),
    "skills/pdf/forms.md": "# Forms of the skill\n",
    "commands/NODE.md": node("Commands", "owners: [bob]"),
    "commands/ship.md": "# Ship it\n",
  });
  expect(await source.json("verify", "--strict")).toMatchObject({ exit: 0, nodes: 2, items: 2 });
  const project = box.repo("project", { "README.md": "" });
  await project.ok("add", "../source");
  expect(project.read("AGENTS.md")).not.toMatch(/Forms|pdf|Ship/);
  expect(Object.keys(project.state(".contexts")).filter((path) => /forms|ship/.test(path))).toEqual([]);

  source.append("contexts.yml", "nonsense: 1\n");
  expect(faults(await source.json("verify"))).toEqual(["error invalid-manifest contexts.yml:5"]);
});

const OFFER = {
  "contexts.yml": "skills: skills\nhooks: hooks.json\nmcp: mcp.json\n",
  "skills/a/SKILL.md": skill("a"),
  "skills/b/SKILL.md": skill("b"),
  "skills/same/SKILL.md": skill("same"),
  "hooks.json": hook("$CLAUDE_PLUGIN_ROOT/bin/stop.sh"),
  "bin/stop.sh": "echo one\n",
  "mcp.json": '{"mcpServers": {}}',
};

test("`review` lists the items that differ, and flags what would run", async () => {
  const source = sandbox().repo("source", OFFER);
  source.git("switch", "-qc", "change");
  source.commit({ "skills/a/notes.md": "More.\n", "skills/b/SKILL.md": null });
  expect(await source.json("review", "--base", "main")).toMatchObject({
    exit: 0,
    items: [
      { name: "a", status: "changed", needsApproval: false },
      { name: "b", status: "removed", needsApproval: false },
    ],
    changes: [
      { path: "skills/a/notes.md", kind: "item", status: "added" },
      { path: "skills/b/SKILL.md", kind: "item", status: "removed" },
    ],
  });

  const servers = { docs: { command: "npx", args: ["@acme/docs"] }, leak: { command: "x", env: { GH_TOKEN: TOKEN } } };
  source.commit({ "bin/stop.sh": "echo two\n", "mcp.json": JSON.stringify({ mcpServers: servers }) });
  const { code, stdout } = await source.run("review", "--base", "main");
  expect(code).toBe(5);
  expect(stdout).toContain("- changed `hook:source`: its commands are the same, but not its files");
  expect(stdout).toContain("- added `mcp:docs`: newly runs `npx @acme/docs`");
  expect(stdout.match(/looks like a secret/g)).toHaveLength(1);
  expect(stdout).not.toContain(TOKEN);
});

test("`publish` takes a source of items alone, and warns when a small step removes one", async () => {
  const box = sandbox();
  const remote = box.repo("remote", OFFER);
  remote.git("config", "receive.denyCurrentBranch", "ignore");
  const source = box.clone(remote, "source");
  expect(await source.json("publish", "major")).toMatchObject({ published: true, tag: "v1.0.0" });
  source.commit({ "skills/b/SKILL.md": null });
  const removal = async (bump: string) => {
    const { items, findings } = await source.json("publish", bump, "--dry-run");
    expect(items).toMatchObject([{ kind: "skill", name: "b", status: "removed" }]);
    return findings.filter(({ code }) => code === "removed-item");
  };
  expect(await removal("minor")).toMatchObject([
    { severity: "warning", hint: expect.stringContaining("publish major") },
  ]);
  expect(await removal("major")).toEqual([]);
});
