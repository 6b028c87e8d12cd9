/** A script that stands between Gemini CLI and hooks that were written for Claude Code. */

/**
 * `handlers` holds Claude Code's name of the event, and the shell line. They are kept in this file because Gemini
 * would expand the variables in its settings.
 */
export function adapterScript(
  handlers: readonly (readonly [string, string])[],
  tools: Readonly<Record<string, string>>,
): string {
  return `// Written by contexts. It gives a hook the event of Claude Code, and Gemini CLI the answer in its own form.
const { spawnSync } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { resolve } = require("node:path");

const HANDLERS = ${JSON.stringify(handlers, null, 2)};
const TOOLS = ${JSON.stringify(tools)};

const [name, line] = HANDLERS[process.argv[2]];
const event = { ...JSON.parse(readFileSync(0, "utf8")), hook_event_name: name };
if (event.tool_name) event.tool_name = TOOLS[event.tool_name];
if (event.tool_input?.file_path) event.tool_input.file_path = resolve(event.cwd, event.tool_input.file_path);
const { status, stdout, stderr } = spawnSync("sh", ["-c", line], { input: JSON.stringify(event), encoding: "utf8" });

function answerOfHook() {
  if (status === 2) return { decision: "block", reason: stderr || "A hook blocked this." };
  if (status !== 0) return { systemMessage: \`A \${name} hook failed: \${stderr}\` };
  try {
    const answer = JSON.parse(stdout);
    if (answer?.constructor === Object) return answer;
  } catch {}
  const isContext = name === "SessionStart" || name === "UserPromptSubmit";
  return isContext ? { hookSpecificOutput: { additionalContext: stdout.trim() || undefined } } : {};
}

const { decision, reason, hookSpecificOutput, ...answer } = answerOfHook();
const { permissionDecision, permissionDecisionReason, updatedInput, additionalContext } = hookSpecificOutput ?? {};
answer.hookSpecificOutput = { additionalContext, tool_input: updatedInput };
// Gemini waits for ever for the answer to an "ask" when nobody is there, and a late denial would hide the result.
if ([decision, permissionDecision].some((word) => ["block", "deny", "ask"].includes(word))) {
  if (name === "PostToolUse") answer.hookSpecificOutput.additionalContext = reason;
  else Object.assign(answer, { decision: "deny", reason: permissionDecisionReason ?? reason });
}
console.log(JSON.stringify(answer));
`;
}
