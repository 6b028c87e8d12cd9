/** What a headless Gemini CLI may do, in the terms of its policy engine. */
import { homedir } from "node:os";
import { join } from "node:path";
import { readIfPresent } from "../../base/files.js";
import { valueAt } from "../../base/jsonc.js";
import { type RunnerRequest, withSubcommands } from "./adapter.js";

/** Left to itself, a headless run may enter plan mode, and on leaving that it approves every tool. */
const NEVER = ["enter_plan_mode", "exit_plan_mode"];
const FILE_TOOLS = ["write_file", "replace"];
const WRITING = [...FILE_TOOLS, "run_shell_command"];

function rule(fields: Readonly<Record<string, unknown>>): string {
  const lines = Object.entries(fields).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  return `[[rule]]\n${lines.join("")}`;
}

/** The pattern is tried on the command as a JSON string, from after the opening quote. */
function exactly(command: string): string {
  return JSON.stringify(command)
    .slice(1)
    .replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** `auto_edit` also covers included folders. The pattern is tried on the arguments as JSON, where `..` could lead to one. */
function denyEditsIn(folders: readonly string[]): string[] {
  const starts = folders.map((folder) => `${exactly(folder).slice(0, -1)}[/\\\\]`);
  const argsPattern = `"file_path":"(?:${[...starts, String.raw`[^"]*\.\.[/\\]`].join("|")})`;
  return folders.length > 0 ? [rule({ toolName: FILE_TOOLS, argsPattern, decision: "deny", priority: 999 })] : [];
}

/** What we deny has the highest priority and what we allow the lowest, so the user's own denials stand. */
export function geminiPolicyOf({ writes, commands, dependencies = [] }: RunnerRequest): string {
  const denied = rule({ toolName: writes ? NEVER : [...NEVER, ...WRITING], decision: "deny", priority: 999 });
  const allowed = withSubcommands(writes ? commands : []).map((command) =>
    rule({
      toolName: "run_shell_command",
      commandRegex: exactly(command),
      allowRedirection: true,
      decision: "allow",
      priority: 0,
    }),
  );
  return [denied, ...denyEditsIn(dependencies), ...allowed].join("\n");
}

/** `--policy` takes the place of the user's policies, so those must be named again. */
export function userPolicyPaths({ env, cwd }: RunnerRequest): string[] {
  const userHome = env.GEMINI_CLI_HOME || env.HOME || homedir();
  const named = [userHome, cwd].flatMap((folder) => {
    const path = join(folder, ".gemini/settings.json");
    const text = readIfPresent(path)?.trim();
    return text ? ((valueAt({ path, text }, ["policyPaths"]) as string[] | undefined) ?? []) : [];
  });
  return named.length > 0 ? named : [join(userHome, ".gemini/policies")];
}
