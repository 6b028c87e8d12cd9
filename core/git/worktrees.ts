/** Linked worktrees. Git fails on one that is half made or half gone, so those of a repository change one at a time. */
import fs from "node:fs";
import { createQueue } from "../base/queue.js";
import { getOrAdd } from "../base/records.js";
import { type Checkout, gitFoldersOf } from "./checkout.js";
import { literal, tryLiteral } from "./literal.js";

/** Otherwise git copies the user's sparse-checkout patterns to a new worktree, and a gate would miss files. */
const WHOLE_COMMIT = { settings: ["core.sparseCheckout=false"] };

const queues = new Map<string, ReturnType<typeof createQueue>>();

function inTurn<T>(checkout: Checkout, task: () => Promise<T>): Promise<T> {
  return getOrAdd(queues, gitFoldersOf(checkout).common, createQueue)(task);
}

/** The checkout of the same project in another worktree. */
export function checkoutAt({ prefix }: Checkout, top: string): Checkout {
  return { top, prefix, folder: prefix === "." ? top : `${top}/${prefix}` };
}

/** Makes the index and the tracked files those of a commit, whatever they held. */
export async function resetTo(worktree: Checkout, commit?: string): Promise<void> {
  await literal(worktree, ["reset", "--quiet", "--hard", "--no-recurse-submodules", ...(commit ? [commit] : [])]);
}

/** `at` is a commit, or with `onBranch` the name of a branch. The user's hooks do not run. */
export async function addWorktree(checkout: Checkout, top: string, at: string, onBranch = false): Promise<Checkout> {
  const flags = ["--quiet", "--force", "--no-checkout", ...(onBranch ? [] : ["--detach"])];
  await inTurn(checkout, () => literal(checkout, ["worktree", "add", ...flags, "--", top, at], WHOLE_COMMIT));
  const added = checkoutAt(checkout, top);
  await resetTo(added);
  return added;
}

/** Deletes it with whatever it holds. One that is gone already is forgotten. */
export async function removeWorktree(checkout: Checkout, top: string): Promise<void> {
  await fs.promises.rm(top, { recursive: true, force: true });
  await inTurn(checkout, () => tryLiteral(checkout, ["worktree", "remove", "--force", "--", top]));
}
