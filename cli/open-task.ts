/** Hands the terminal to a coding agent or an editor in a task's worktree. */
import spawn from "cross-spawn";
import { ContextsError } from "../core/base/error.js";
import { withoutRepositoryVariables } from "../core/sources/git/run.js";
import type { TaskChange } from "../schema/generated/output/task.js";

/** A shell line, as git reads these variables. */
const usersEditor = (): string | undefined => process.env.VISUAL || process.env.EDITOR || undefined;

export function requireEditor(): void {
  if (usersEditor()) return;
  throw new ContextsError("usage", "`--editor` needs an editor", { hint: "name one in `VISUAL` or `EDITOR`" });
}

/** Returns when it has ended, with what went wrong, if anything did. */
export function openTask({ agent, agentCommand, path, taskFile }: TaskChange): string | undefined {
  const editor = usersEditor();
  const [program, ...args] = agentCommand ?? (editor ? [`${editor} ${taskFile}`] : []);
  if (!program) {
    return "nothing was opened: that takes the runner `claude`, `codex` or `gemini`, or an editor in `VISUAL` or `EDITOR`";
  }
  const env = { ...withoutRepositoryVariables(process.env), CONTEXTS_AGENT: agent, PWD: path };
  const { error, status } = spawn.sync(program, args, { cwd: path, env, shell: !agentCommand, stdio: "inherit" });
  if (error) return `cannot open \`${program}\`: ${error.message}`;
  return status ? `\`${program}\` exited with code ${status}` : undefined;
}
