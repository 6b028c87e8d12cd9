/** Every command, by the group that help shows it in. A command's module loads only when it is called. */
import type { Command, CommandFamily } from "./command.js";

export interface CommandEntry {
  readonly name: string;
  readonly alias?: string;
  readonly summary: string;
  readonly load: () => Promise<{ default: Command | CommandFamily }>;
}

export const GROUPS: Readonly<Record<string, readonly CommandEntry[]>> = {
  Install: [
    { name: "add", summary: "Add a source and install it", load: () => import("./commands/add.js") },
    {
      name: "remove",
      alias: "rm",
      summary: "Take out a source or a target",
      load: () => import("./commands/remove.js"),
    },
    {
      name: "install",
      alias: "ci",
      summary: "Install exactly what the lock says",
      load: () => import("./commands/install.js"),
    },
    { name: "update", summary: "Move pins, or switch the tag", load: () => import("./commands/update.js") },
    { name: "sync", summary: "Apply the manifest without moving a pin", load: () => import("./commands/sync.js") },
    { name: "status", summary: "Check for drift", load: () => import("./commands/status.js") },
    { name: "list", alias: "ls", summary: "List sources and targets", load: () => import("./commands/list.js") },
    { name: "diff", summary: "Show edits, or what an update would change", load: () => import("./commands/diff.js") },
    { name: "why", summary: "Show what an agent gets at a path", load: () => import("./commands/why.js") },
    {
      name: "reset",
      summary: "Uninstall, and restore the files from before",
      load: () => import("./commands/reset.js"),
    },
    {
      name: "doctor",
      summary: "Check this folder and machine, and name fixes",
      load: () => import("./commands/doctor.js"),
    },
    { name: "store", summary: "Find, verify or prune the shared cache", load: () => import("./commands/store.js") },
    {
      name: "completion",
      summary: "Print the TAB completion for a shell",
      load: () => import("./commands/completion.js"),
    },
  ],
  Author: [
    {
      name: "init",
      summary: "Start a tree or a roster of agents, or register a repo",
      load: () => import("./commands/init.js"),
    },
    {
      name: "import",
      summary: "Lift instruction files or a scope policy into a tree",
      load: () => import("./commands/import.js"),
    },
    { name: "tree", summary: "Draw the tree with owners and sizes", load: () => import("./commands/tree.js") },
    { name: "verify", summary: "Check a manifest and its tree", load: () => import("./commands/verify.js") },
    {
      name: "codeowners",
      summary: "Write CODEOWNERS from the nodes' owners",
      load: () => import("./commands/codeowners.js"),
    },
    {
      name: "audit",
      summary: "Check for hidden text, secrets and a forged lock",
      load: () => import("./commands/audit.js"),
    },
    {
      name: "propose",
      summary: "Send edits of installed text to their source",
      load: () => import("./commands/propose.js"),
    },
    {
      name: "review",
      summary: "Say what a change does, and who must approve",
      load: () => import("./commands/review.js"),
    },
    { name: "publish", summary: "Check, tag and push the next version", load: () => import("./commands/publish.js") },
  ],
  Agents: [
    {
      name: "context",
      summary: "Print what an agent needs at some paths",
      load: () => import("./commands/context.js"),
    },
    {
      name: "contract",
      summary: "Print what an agent reads and may change",
      load: () => import("./commands/contract.js"),
    },
    { name: "check", summary: "Find changes outside an agent's boundary", load: () => import("./commands/check.js") },
    {
      name: "setup",
      summary: "Wire hooks, subagents, skills and MCP into agents",
      load: () => import("./commands/setup.js"),
    },
    { name: "hook", summary: "Answer a coding agent's hook", load: () => import("./commands/hook.js") },
    {
      name: "mcp",
      summary: "Serve context and contracts to an agent over MCP",
      load: () => import("./commands/mcp.js"),
    },
  ],
  Work: [
    {
      name: "task",
      summary: "Give one agent one task in a worktree, and merge it",
      load: () => import("./commands/task.js"),
    },
    {
      name: "plan",
      summary: "Turn a spec or a wish into a graph of workers",
      load: () => import("./commands/plan.js"),
    },
    {
      name: "approve",
      summary: "Sign a plan, or answer a run's questions",
      load: () => import("./commands/approve.js"),
    },
    { name: "run", summary: "Run an approved plan, or resume it", load: () => import("./commands/run.js") },
    { name: "runs", summary: "List, show, report, cancel or clean runs", load: () => import("./commands/runs.js") },
    {
      name: "ship",
      summary: "Check a run again, and open pull requests or merge",
      load: () => import("./commands/ship.js"),
    },
    {
      name: "dashboard",
      summary: "Show context, tree, runs and inbox in a browser",
      load: () => import("./commands/dashboard.js"),
    },
    { name: "inbox", summary: "Turn requests on GitHub into agent work", load: () => import("./commands/inbox.js") },
  ],
};

export const COMMANDS: readonly CommandEntry[] = Object.values(GROUPS).flat();

export function findCommandEntry(word: string | undefined): CommandEntry | undefined {
  return COMMANDS.find(({ name, alias }) => word === name || (word !== undefined && word === alias));
}
