import type { TaskHistory } from "../../schema/generated/tasks.js";
import { Folder } from "./sandbox.js";

/** Starts a task, and returns the project's folder in its worktree. */
export async function start(home: Folder, agent: string, description = "Add coupons", ...flags: string[]) {
  const { stdout } = await home.ok("task", "start", agent, description, "--no-open", ...flags);
  return new Folder(stdout.replace(/\n$/, ""), home.env);
}

/** All that a refusal must leave alone in some checkouts. */
export const checkoutStates = (...folders: Folder[]) =>
  folders.map((folder) => ({
    files: folder.state(),
    index: folder.git("ls-files", "--stage"),
    head: folder.git("rev-parse", "HEAD"),
    branches: folder.git("for-each-ref", "refs/heads"),
  }));

export const historyOf = (home: Folder): TaskHistory => JSON.parse(home.read("contexts.tasks.json"));
