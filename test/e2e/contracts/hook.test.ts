import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { call, verdict } from "../../support/hooks.js";
import { checkOutput } from "../../support/output-schemas.js";
import { sandbox } from "../../support/sandbox.js";
import { installShop, node } from "../../support/trees.js";

const LOCKED = {
  "payments/keys.md": node({ title: "Keys", paths: "[src/pay/keys]", decisionLocksCode: "true" }, "Use Ed25519."),
};

const writing = (file_path, more = {}) => ({ tool_name: "Write", tool_input: { file_path }, ...more });

async function briefing(project, ...flags) {
  return (await call(project, "session-start", {}, flags)).hookSpecificOutput.additionalContext;
}

describe("pre-tool-use", () => {
  test("is silent inside the boundary and names the owner outside it", async () => {
    const { project } = await installShop();
    expect(await verdict(project, writing(project.path("src/pay/new/a.ts")), "alice")).toBe("silent");
    expect(await verdict(project, { tool_name: "Read", tool_input: { file_path: "AGENTS.md" } }, "alice")).toBe(
      "silent",
    );
    expect(await verdict(project, writing("src/pay/ledger/post.ts"), "alice")).toMatch(/^deny: .* Ask `bob`/);
    expect(await verdict(project, writing("src/web/a.ts"), undefined, { CONTEXTS_AGENT: "alice" })).toMatch(/`carol`/);
    expect(await verdict(project.sub("src/pay"), writing("../web/a.ts"), "alice")).toMatch(/^deny: `src\/web\/a.ts`/);
    expect(await verdict(project, writing("../home/out.ts"), "alice")).toMatch(/^deny: .*outside the project/);
    for (const file of [".Claude/Settings.local.json", ".codex/hooks.json", ".cursor/rules/a.mdc", "contexts.yml"]) {
      expect(await verdict(project, writing(`src/pay/${file}`), "alice")).toMatch(/^deny: .* Ask a person/);
    }
    const notebook = { tool_name: "NotebookEdit", tool_input: { notebook_path: "src/web/a.ipynb" } };
    expect(await verdict(project, notebook, "alice")).toMatch(/^deny/);
    const { stdout } = await project.runWith(
      { input: JSON.stringify(notebook) },
      "hook",
      "pre-tool-use",
      "--agent=bob",
      "--json",
    );
    expect(checkOutput(JSON.parse(stdout)).decision).toBe("deny");
  });

  test("binds our subagents, within their caller's contract", async () => {
    const { project } = await installShop();
    const as = (agent_type) => writing("src/web/page.ts", { agent_type });
    expect(await verdict(project, as("contexts-alice"))).toMatch(/^deny/);
    expect(await verdict(project, as("contexts-carol"))).toBe("silent");
    expect(await verdict(project, as("contexts-carol"), "alice")).toMatch(/`Alice` may not/);
    expect(await verdict(project, as("general-purpose"))).toBe("silent");
    expect(await verdict(project, as("contexts-gone"))).toMatch(/^deny: .*has no contract/);
  });

  test("checks a path and where it leads", async () => {
    const { box, project } = await installShop();
    project.write({
      "src/pay/web": { link: "../web" },
      "src/pay/dangling.ts": { link: "../web/new.ts" },
      "src/pay/loop": { link: "loop" },
      "src/web/mine.ts": { link: "../pay/charge.ts" },
    });
    for (const file of ["pay/web/page.ts", "pay/dangling.ts", "pay/web/../x.ts", "pay/loop", "web/mine.ts"]) {
      expect(await verdict(project, writing(`src/${file}`), "alice")).toMatch(/^deny/);
    }
    box.write({ door: { link: "project" } });
    expect(await verdict(project, writing(box.path("door/src/pay/a.ts")), "alice")).toBe("silent");
    expect(await verdict(project, writing(box.path("door/src/web/mine.ts")), "alice")).toMatch(/^deny/);
  });

  test.each([[[]], [["--copy"]]])("with no agent denies only managed text %j", async (flags) => {
    const { project } = await installShop({}, {}, ...flags);
    project.write({ "notes.md": { link: "src/pay/AGENTS.md" } }).git("worktree", "add", "-q", "trees/one");
    for (const file of [
      "src/pay/CLAUDE.md",
      "notes.md",
      "src/pay/.contexts.md",
      "new/.contexts.md",
      ".contexts/cache/shop/NODE.md",
      "trees/one/src/pay/AGENTS.md",
    ]) {
      expect(await verdict(project, writing(file))).toMatch(/^deny: .*`contexts sync`/);
    }
    for (const file of ["README.md", "contexts.yml", "docs/AGENTS.md", "../elsewhere.md"]) {
      expect(await verdict(project, writing(file))).toBe("silent");
    }
  });

  test("asks under a locked decision, and denies where the vendor cannot ask", async () => {
    const { project } = await installShop(LOCKED, { "src/pay/keys/a.ts": "" });
    const event = writing("src/pay/keys/a.ts");
    expect(await verdict(project, event, "alice")).toMatch(/^ask: .*keys\.md/);
    expect(await verdict(project, event)).toMatch(/^ask/);
    expect(await verdict(project, { ...event, turn_id: "1" }, "alice")).toMatch(/^deny: .*\n.*cannot ask/);
    const gemini = { ...event, tool_name: "write_file", hook_event_name: "BeforeTool" };
    expect(await call(project, "pre-tool-use", gemini)).toMatchObject({ decision: "deny" });
  });

  test("reads every file of a Codex patch", async () => {
    const { project } = await installShop();
    const patch = (...lines) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\r\n");
    const apply = (command, tool_name = "apply_patch") =>
      verdict(project, { tool_name, tool_input: { command } }, "alice");
    expect(await apply(patch("*** Add File: src/pay/a b.ts", "+*** Add File: src/web/x"))).toBe("silent");
    const both = patch("*** Update File: src/pay/charge.ts", "*** Move to: src/web/c.ts", "*** Delete File: README.md");
    expect(await apply(both)).toMatch(/^deny: `src\/web\/c.ts`.*\n`README.md`/);
    expect(await apply("no patch")).toMatch(/^deny: .*names no file/);
    expect(await apply(`cd src/web && apply_patch <<'E'\n${patch("*** Add File: a.ts")}\nE`, "Bash")).toMatch(
      /`carol`/,
    );
    expect(await apply("ls", "Bash")).toBe("silent");
  });

  test("speaks to Gemini and Cursor in their formats", async () => {
    const { project } = await installShop();
    const ask = (event) => call(project, "pre-tool-use", event, ["--agent", "alice"]);
    const gemini = (tool_name, file) => ask(writing(file, { tool_name, hook_event_name: "BeforeTool" }));
    expect(await gemini("replace", "src/pay/charge.ts")).toBeUndefined();
    expect(await gemini("write_file", "src/pay/%6cedger/a.ts")).toEqual({
      decision: "deny",
      reason: expect.stringContaining("`bob`"),
    });
    expect((await gemini("replace", "src/pay/post.ts")).reason).toContain("absolute path");
    const cursor = { hook_event_name: "preToolUse", tool_name: "Delete", cwd: "", workspace_roots: [project.root] };
    expect(await ask(writing("README.md", cursor))).toMatchObject({ permission: "deny" });
    expect(await call(project, "pre-tool-use", "{", ["--vendor", "gemini", "--agent", "alice"])).toMatchObject({
      decision: "deny",
    });
  });

  test("denies what it cannot decide only under a contract", async () => {
    const { project } = await installShop();
    for (const input of ["", "{", "null", "{}", '{"tool_name":"Edit"}']) {
      expect(await verdict(project, input, "alice")).toMatch(/^deny/);
      expect(await verdict(project, input)).toBe("silent");
    }
    expect(await verdict(project, writing("src/pay/a.ts"), "alicia")).toMatch(/^deny: .*no agent `alicia`/);
    for (const record of ["contexts.yml", "contexts.lock"]) {
      project.write({ [record]: "{ broken" });
      expect(await verdict(project, writing("README.md", { agent_type: "contexts-alice" }))).toMatch(
        /^deny: .*cannot check/,
      );
      expect(await verdict(project, writing(record, { agent_type: "general-purpose" }))).toBe("silent");
      expect(await verdict(project, writing(record), "alice")).toMatch(/^deny/);
    }
  });

  test("never fetches", async () => {
    const { box, project } = await installShop();
    fs.rmSync(box.path("store"), { recursive: true });
    const clone = box.clone(project, "clone");
    expect(await verdict(clone, writing("src/pay/a.ts"), "alice")).toMatch(/^deny: .*`contexts install`/s);
    expect(await briefing(clone)).toContain("`contexts install`");
  });
});

describe("a file that holds our block", () => {
  const FILE = "src/pay/AGENTS.md";
  const OWN = "# Pay\n\nRun make.\n";
  const BLOCK_DENIED = /^deny: .*holds a block/;
  const using = (tool_name, file_path, more) => ({ tool_name, tool_input: { file_path, ...more } });
  const replacing = (file, old_string, more = {}) => using("Edit", file, { old_string, new_string: "x", ...more });
  const patching = (...lines) => ({
    tool_name: "apply_patch",
    tool_input: { command: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") },
  });

  test("may change around the block, also through a link, and not in it", async () => {
    const { project } = await installShop({}, { [FILE]: `${OWN}Say whole cents.\n` });
    const text = project.read(FILE);
    const line = text.split("\n").find((one) => one.includes("whole cents"));
    const update = `*** Update File: ${FILE}`;
    const edits = (...olds) => ({ edits: olds.map((old_string) => ({ old_string, new_string: "x" })) });
    const allowed = [
      replacing(FILE, "Run make."),
      replacing("src/pay/CLAUDE.md", "Run make."),
      using("MultiEdit", FILE, edits("# Pay\n\nRun", "Say whole")),
      using("Write", FILE, { content: `Above.\n\n${text}Below.\n`.replaceAll("\n", "\r\n") }),
      patching(update, "@@ # Pay", "-Run make.", "+Run just.", "@@", "+At the end."),
    ];
    const denied = [
      replacing(FILE, line),
      replacing("src/pay/CLAUDE.md", line),
      replacing(FILE, "whole cents", { replace_all: true }),
      replacing(FILE, "<!-- contexts:end -->"),
      using("MultiEdit", FILE, edits("Run make.", line)),
      using("Write", FILE, { content: OWN }),
      using("Delete", FILE, {}),
      patching(update, "@@", ` ${line}`, "+Or halves."),
      patching(`*** Add File: ${FILE}`, "+New."),
      patching(update, "*** Move to: notes.md"),
    ];
    for (const event of allowed) {
      expect(await verdict(project, event), JSON.stringify(event)).toBe("silent");
    }
    for (const event of denied) {
      expect(await verdict(project, event), JSON.stringify(event)).toMatch(BLOCK_DENIED);
    }
    expect(await verdict(project, using("Delete", "src/pay/CLAUDE.md", {}))).toMatch(/^deny: .*is installed/);
    expect(await verdict(project, allowed[0], "alice")).toMatch(/^ask: .*read as instructions/);
    expect(await verdict(project, allowed[1], "carol")).toMatch(/^deny/);

    project.write({ [FILE]: text.replace(line, "Edited.") });
    expect(await verdict(project, allowed[0])).toBe("silent");
    expect(await verdict(project, using("Write", FILE, { content: text }))).toBe("silent");
  });

  test("is not reached through a copy that stands in for a link", async () => {
    const { box, project } = await installShop({}, { [FILE]: OWN });
    const clone = box.clone(project, "clone", "-c", "core.symlinks=false");
    await clone.ok("install");
    expect(await verdict(clone, replacing("src/pay/CLAUDE.md", "AGENTS"))).toMatch(/^deny: .*is installed/);
    expect(await briefing(clone)).not.toContain("Drift");
  });

  test("may be an ignore file", async () => {
    const { project } = await installShop({}, { ".prettierignore": "dist\n" });
    expect(await verdict(project, replacing(".prettierignore", "dist"))).toBe("silent");
    expect(await verdict(project, replacing(".prettierignore", ".contexts.md"))).toMatch(BLOCK_DENIED);
  });
});

describe("session-start", () => {
  test("takes no folder outside a sparse checkout for drift", async () => {
    const { project } = await installShop();
    project.git("sparse-checkout", "set", "src/pay", ".contexts");
    expect(await briefing(project)).not.toContain("Drift");
  });

  test("gives what the instruction files do not", async () => {
    const { project } = await installShop();
    const text = await briefing(project.sub("src/pay"));
    expect(text).toContain("`contexts context <path>`");
    expect(text).toContain("Rotate signing keys monthly.");
    expect(text).not.toMatch(/whole cents|Drift/);
    const other = await installShop({}, {}, "--link-as", "AGENTS.md");
    expect(await briefing(other.project.sub("src/pay"))).toContain("whole cents");
    expect(await briefing(other.project.sub("src/pay"), "--vendor", "codex")).not.toContain("whole cents");
  });

  test("gives a contract within the limit, and never cuts a node", async () => {
    const long = node({ title: "Long", owners: "[alice]" }, `Begin. ${"Wörter ".repeat(1500)}`);
    const { project } = await installShop({ "payments/long.md": long });
    const text = await briefing(project, "--agent", "alice");
    expect(text).toMatch(/^# Contract of `alice`.*whole cents.*# Left out for size.*long\.md/is);
    expect(text).not.toContain("Begin.");
    expect(text.length).toBeLessThan(10_000);
  });

  test("reports drift that came after the last session", async () => {
    const { project } = await installShop({}, { "src/web/AGENTS.md": "Our own rule.\n" });
    project.write({ "notes.md": "Old.\n" }).append("contexts.yml", "local:\n  src: { context_source: notes.md }\n");
    await project.ok("sync");
    project.append("src/web/AGENTS.md", "Own text is no drift.\n");
    expect(await briefing(project.sub("src/pay"))).not.toContain("Drift");
    const edited = project.read("src/web/AGENTS.md").replace("\n\n", "\n\nAn edit.\n");
    project.write({
      "src/web/AGENTS.md": edited,
      "src/pay/CLAUDE.md": null,
      "notes.md": "New.\n",
      ".contexts/cache": null,
    });
    const { systemMessage, hookSpecificOutput } = await call(project.sub("src/pay"), "session-start", {});
    for (const path of ["src/web/AGENTS.md", "src/pay/CLAUDE.md", "notes.md", ".contexts/cache/shop"]) {
      expect(systemMessage).toContain(`\`${path}\``);
    }
    expect(hookSpecificOutput.additionalContext).toContain("whole cents");
    project.append("contexts.yml", "mode: copy\n");
    expect(await briefing(project)).toContain("run `contexts sync`");
  });
});

test("a `git init` in a source inside the project lifts no guard", async () => {
  const project = sandbox().repo("project", {
    "kb/NODE.md": node({ title: "All", owners: "[ann]", paths: '["."]' }, "Use tabs."),
  });
  await project.ok("add", "./kb");
  project.sub("kb").git("init", "-q");
  expect(await verdict(project, writing("kb/NODE.md"), "ann")).toMatch(/^deny: .* is a node that governs code/);
  expect(await verdict(project, writing("kb/.contextsignore"), "ann")).toMatch(/^deny/);
});

test("a session where no node governs starts with the tree's root", async () => {
  const box = sandbox();
  box.github("acme/kb", {
    "NODE.md": node({ title: "All", owners: "[ann]" }, "Use tabs."),
    "api/NODE.md": node({ title: "API", paths: "[api]" }, "Version routes."),
  });
  const project = box.repo("project", { "api/main.c": "" });
  await project.ok("add", "acme/kb");
  expect(await briefing(project)).toContain("Use tabs.");
});
