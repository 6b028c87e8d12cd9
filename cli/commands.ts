/** Every command, by the group that help shows it in. A command's module loads only when it is called. */
import type { CommandEntry } from "./command.js";

function entry(name: string, summary: string, load: CommandEntry["load"], alias?: string): CommandEntry {
  return { name, alias, summary, load };
}

export const GROUPS: Readonly<Record<string, readonly CommandEntry[]>> = {
  Everyday: [
    entry("add", "Install instructions or skills from a source", () => import("./commands/add.js")),
    entry("install", "Install exactly what the lock says", () => import("./commands/install.js"), "ci"),
    entry("status", "Check that the installed files match the lock", () => import("./commands/status.js")),
    entry("update", "Get newer versions of the sources, or switch the tag", () => import("./commands/update.js")),
    entry("sync", "Apply your edits of contexts.yml, and keep the versions", () => import("./commands/sync.js")),
    entry("diff", "Show edits, or what an update would change", () => import("./commands/diff.js")),
    entry("why", "Show what an agent gets at a path", () => import("./commands/why.js")),
    entry("remove", "Take out a source, a target or an item", () => import("./commands/remove.js"), "rm"),
  ],
  Maintain: [
    entry("list", "List sources and targets", () => import("./commands/list.js"), "ls"),
    entry("reset", "Uninstall, and restore the files from before", () => import("./commands/reset.js")),
    entry("doctor", "Check this folder and machine, and name fixes", () => import("./commands/doctor.js")),
    entry("store", "Find, verify or prune the shared cache", () => import("./commands/store.js")),
    entry("completion", "Print the TAB completion for a shell", () => import("./commands/completion.js")),
  ],
  Author: [
    entry("init", "Start a tree or a roster of agents, or register a repo", () => import("./commands/init.js")),
    entry("import", "Lift instruction files or a scope policy into a tree", () => import("./commands/import.js")),
    entry("tree", "Draw the tree with owners and sizes", () => import("./commands/tree.js")),
    entry("verify", "Check a project's text, or a source", () => import("./commands/verify.js")),
    entry("codeowners", "Write CODEOWNERS from the nodes' owners", () => import("./commands/codeowners.js")),
    entry("audit", "Check for hidden text, secrets and a forged lock", () => import("./commands/audit.js")),
    entry("propose", "Send edits of installed text to their source", () => import("./commands/propose.js")),
    entry("review", "Say what a change does, and who must approve", () => import("./commands/review.js")),
    entry("publish", "Check, tag and push the next version", () => import("./commands/publish.js")),
  ],
  Agents: [
    entry("context", "Print what an agent needs at some paths", () => import("./commands/context.js")),
    entry("contract", "Print what an agent reads and may change", () => import("./commands/contract.js")),
    entry("check", "Find changes outside an agent's boundary", () => import("./commands/check.js")),
    entry("setup", "Wire hooks, subagents, skills and MCP into agents", () => import("./commands/setup.js")),
    entry("hook", "Answer a coding agent's hook", () => import("./commands/hook.js")),
    entry("mcp", "Serve context and contracts to an agent over MCP", () => import("./commands/mcp.js")),
  ],
  Work: [
    entry("task", "Give one agent one task in a worktree, and merge it", () => import("./commands/task.js")),
    entry("plan", "Turn a spec or a wish into a graph of workers", () => import("./commands/plan.js")),
    entry("approve", "Sign a plan, or answer a run's questions", () => import("./commands/approve.js")),
    entry("run", "Run an approved plan, or resume it", () => import("./commands/run.js")),
    entry("runs", "List, show, report, cancel or clean runs", () => import("./commands/runs.js")),
    entry("ship", "Check a run again, and open pull requests or merge", () => import("./commands/ship.js")),
    entry("dashboard", "Show context, tree, runs and inbox in a browser", () => import("./commands/dashboard.js")),
    entry("inbox", "Turn requests on GitHub into agent work", () => import("./commands/inbox.js")),
  ],
};

export const COMMANDS: readonly CommandEntry[] = Object.values(GROUPS).flat();
