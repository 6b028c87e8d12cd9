/** Runs the shell text and the scripts that a translation holds. */
import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.js";
import { FILES_FOLDER, fileOf, translate } from "./items.js";

const AWKWARD = `a 'b' "c" $(d) \`e\` \\ } *`;
const ITEM = { folder: "item" };

function install(item, tool) {
  const { outputs } = translate({ ...item, files: [fileOf("note", "")] }, [tool]);
  const project = sandbox()
    .sub("it's a $project")
    .write({ [`${FILES_FOLDER}/note`]: "Found" });
  for (const { kind, path, content } of outputs) if (kind === "file") project.write({ [path]: content });
  const run = (folder, args, input = "") =>
    spawnSync("sh", args, {
      cwd: project.sub(folder).root,
      env: { ...project.env, SET: AWKWARD },
      input,
      encoding: "utf8",
    }).stdout;
  return { project, run, entry: outputs.find(({ kind }) => kind === "member").value };
}

const hookOf = (event, command) => ({ kind: "hook", dialect: "claude", handlers: [{ event, command }] });

test.each([
  [["cat ", ITEM, "/note"]],
  [['cat "', ITEM, '/note"']],
  [["cat '", ITEM, "/note'"]],
  [['printf %s "$(cat ', ITEM, '/note)"']],
  [['cat "$CLAUDE_PLUGIN_ROOT/note"']],
])("a hook finds its files from below the root with %j", (command) => {
  const { run, entry } = install(hookOf("Stop", command), "codex");
  expect(run("src/deep", ["-c", entry.hooks[0].command])).toBe("Found");
});

test("a server gets its text and its variables as they are, from below the root", () => {
  const args = [["%s\\n"], [AWKWARD], [{ variable: "SET" }], [{ variable: "UNSET", fallback: AWKWARD }], [ITEM]];
  const connection = { transport: "stdio", command: ["printf"], args, env: { SET: ["other"] }, cwd: [ITEM] };
  const { project, run, entry } = install({ kind: "mcp", connection }, "codex");
  expect(run("src", entry.args).trimEnd().split("\n")).toEqual([AWKWARD, AWKWARD, AWKWARD, project.path(FILES_FOLDER)]);
});

test.each([
  ["SessionStart", "echo Hello", { hookSpecificOutput: { additionalContext: "Hello" } }],
  ["PreToolUse", `grep -q '"tool_name":"Write"' && echo No >&2 && exit 2`, { decision: "deny", reason: "No\n" }],
  ["PreToolUse", `echo '{"hookSpecificOutput":{"permissionDecision":"ask"}}'`, { decision: "deny" }],
  ["PreToolUse", `echo '{"hookSpecificOutput":{"permissionDecision":"allow"}}'`, {}],
  ["PostToolUse", "echo Lint >&2; exit 2", { hookSpecificOutput: { additionalContext: "Lint\n" } }],
])("Gemini CLI gets the answer of a %s hook that runs %s", (event, line, answer) => {
  const { run, entry } = install(hookOf(event, [line]), "gemini");
  const printed = run(".", ["-c", entry.hooks[0].command], JSON.stringify({ tool_name: "write_file" }));
  expect(JSON.parse(printed)).toEqual({ hookSpecificOutput: {}, ...answer });
});
