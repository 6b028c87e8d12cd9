import { expect, test } from "vitest";
import { installShop, node } from "../../support/trees.js";

const LOCKED = {
  "payments/keys.md": node({ title: "Keys", paths: "[src/pay/keys]", decisionLocksCode: "true" }, "Use Ed25519."),
};
const SHARED_FILE = "src/pay/AGENTS.md";

async function call(folder, event, fields, ...flags) {
  const { stdout } = await folder.runWith({ input: JSON.stringify(fields) }, "hook", event, ...flags);
  return stdout === "" ? undefined : JSON.parse(stdout);
}

// The events have the forms that Copilot CLI 1.0.102 sent to its own hooks and to Claude Code's.
const copilotsOwn = (toolName, toolArgs) => ({ timestamp: 1, toolName, toolArgs });
const copilotAsClaude = (tool_name, tool_input) => ({
  hook_event_name: "PreToolUse",
  timestamp: "2026-01-01T00:00:00.000Z",
  tool_name,
  tool_input,
});

test("each of Copilot's and OpenCode's writing tools may change a file around our block, and not in it", async () => {
  const { project } = await installShop({}, { [SHARED_FILE]: "Run make.\n" });
  const path = project.path(SHARED_FILE);
  const lines = project.read(SHARED_FILE).split("\n");
  const opencode = (tool_name, tool_input) => ({ hook_event_name: "tool.execute.before", tool_name, tool_input });
  const changing = (line) => {
    const patch = `*** Begin Patch\n*** Update File: ${SHARED_FILE}\n@@\n-${line}\n+x\n*** End Patch`;
    const whole = lines.join("\n").replace(line, "x");
    const insertion = { command: "insert", path, insert_line: lines.indexOf(line) + 1, new_str: "x" };
    return [
      copilotsOwn("create", JSON.stringify({ path, file_text: whole })),
      copilotsOwn("str_replace_editor", insertion),
      copilotAsClaude("Edit", { path, old_str: line, new_str: "x" }),
      copilotAsClaude("Edit", patch),
      opencode("edit", { filePath: path, oldString: line, newString: "x" }),
      opencode("edit", { filePath: path, oldString: "", newString: whole }),
      opencode("apply_patch", { patchText: patch }),
    ];
  };
  for (const event of changing("Run make.")) {
    expect(await call(project, "pre-tool-use", event), JSON.stringify(event)).toBeUndefined();
  }
  for (const event of changing(lines.find((line) => line.includes("whole cents")))) {
    const { permissionDecisionReason, reason } = await call(project, "pre-tool-use", event);
    expect(permissionDecisionReason ?? reason, JSON.stringify(event)).toContain("holds a block");
  }
  const reading = copilotAsClaude("Edit", { command: "view", path });
  expect(await call(project, "pre-tool-use", reading, "--agent", "carol")).toBeUndefined();
});

test("Claude Code's hooks leave the briefing and the asking to a tool's own, where it has them", async () => {
  const { project } = await installShop(LOCKED);
  const cursorStart = { hook_event_name: "sessionStart", workspace_roots: [project.root] };
  const locked = copilotAsClaude("Write", { path: project.path("src/pay/keys/a.ts"), file_text: "" });
  await project.ok("setup", "claude");
  expect(await call(project, "session-start", cursorStart)).toHaveProperty("additional_context");
  expect(await call(project, "pre-tool-use", locked)).toMatchObject({ permissionDecision: "ask" });

  await project.ok("setup", "copilot", "cursor");
  expect(await call(project, "session-start", cursorStart)).toBeUndefined();
  expect(await call(project, "session-start", cursorStart, "--vendor", "cursor")).toHaveProperty("additional_context");
  expect(await call(project, "pre-tool-use", locked)).toBeUndefined();
  expect(await call(project, "pre-tool-use", locked, "--vendor", "copilot")).toMatchObject({
    permissionDecision: "ask",
  });
  expect(await call(project, "pre-tool-use", locked, "--agent", "carol")).toMatchObject({ permissionDecision: "deny" });
});

test("Cursor is told that a write may go ahead, in whichever of its roots the project is", async () => {
  const { box, project } = await installShop();
  const other = box.repo("other", { "README.md": "" });
  const workspace_roots = [other.root, project.root];
  const write = (file) => {
    const tool_input = { file_path: project.path(file), content: "" };
    const event = { hook_event_name: "preToolUse", workspace_roots, cwd: other.root, tool_name: "Write", tool_input };
    return call(project, "pre-tool-use", event, "--agent", "alice");
  };
  expect(await write("src/pay/a.ts")).toEqual({ permission: "allow" });
  expect(await write("src/web/a.ts")).toMatchObject({ agent_message: expect.stringContaining("Ask `carol`") });
  const start = await call(
    project,
    "session-start",
    { hook_event_name: "sessionStart", workspace_roots },
    "--agent=alice",
  );
  expect(start.additional_context).toContain("Contract of `Alice`");
});
