/** Finding, making and moving the user's branches. */
import fs from "node:fs";
import { ContextsError } from "../../base/error.js";
import type { Checkout } from "./checkout.js";
import { git } from "./command.js";
import { causeIn } from "./failure.js";
import { operationOn } from "./operations.js";

export interface Branch {
  readonly name: string;
  readonly tip: string;
  /** The working tree that has it checked out. */
  readonly worktree?: string;
}

export async function currentBranch(checkout: Checkout): Promise<string | undefined> {
  return (await git(checkout, ["symbolic-ref", "-q", "HEAD"]).lines())[0]?.replace("refs/heads/", "");
}

export async function findBranch(checkout: Checkout, name: string): Promise<Branch | undefined> {
  const ref = `refs/heads/${name}`;
  const format = "--format=%(refname)%00%(objectname)%00%(worktreepath)";
  const lines = await git(checkout, ["for-each-ref", format, ref]).lines();
  const [, tip, worktree] = lines.find((line) => line.startsWith(`${ref}\0`))?.split("\0") ?? [];
  return tip ? { name, tip, worktree: worktree || undefined } : undefined;
}

export async function requireBranch(checkout: Checkout, name: string): Promise<Branch> {
  const branch = await findBranch(checkout, name);
  if (branch) return branch;
  throw new ContextsError("missing-ref", `\`${checkout.top}\` has no branch \`${name}\` with a commit`, {
    hint: `make it with \`git branch ${name} <commit>\`, or commit to it`,
  });
}

/** Fails if the branch exists. */
export async function createBranch(checkout: Checkout, name: string, commit: string): Promise<void> {
  await git(checkout, ["update-ref", `refs/heads/${name}`, commit, ""]).run();
}

/** It stays if it has moved meanwhile, or if a worktree is using it. Only `core/work/worktrees/removal.ts` calls this. */
export async function deleteBranch(checkout: Checkout, { name, tip }: Branch): Promise<void> {
  if ((await findBranch(checkout, name))?.worktree || operationOn(checkout, name)) return;
  await git(checkout, ["update-ref", "-d", `refs/heads/${name}`, tip]).output();
}

/** An operation that has stopped halfway would drop new commits when it is aborted, or fail when it goes on. */
export function requireAtRest(checkout: Checkout, name: string): void {
  const operation = operationOn(checkout, name);
  if (!operation) return;
  throw new ContextsError("edited", `\`${name}\` cannot move in the middle of ${operation}`, {
    hint: "finish or abort that, and run the command again",
  });
}

/**
 * Moves a branch on to a descendant, unless it has moved meanwhile. Where it is checked out the files follow, and
 * nothing moves if that would overwrite someone's edit.
 */
export async function advanceBranch(checkout: Checkout, { name, tip, worktree }: Branch, to: string): Promise<void> {
  requireAtRest(checkout, name);
  if (!worktree || !fs.existsSync(worktree)) {
    await git(checkout, ["update-ref", `refs/heads/${name}`, to, tip]).run();
    return;
  }
  const flags = ["--ff-only", "--quiet", "--no-autostash", "--no-overwrite-ignore"];
  const { status, stderr } = await git({ top: worktree }, ["merge", ...flags, to]).output();
  if (status === 0) return;
  const files = stderr.match(/(?<=^\t).+/gm)?.join(", ");
  const cause = files ? `it would overwrite uncommitted work in ${files}` : causeIn(stderr);
  throw new ContextsError("edited", `\`${name}\` cannot move in \`${worktree}\`: ${cause}`, {
    hint: "commit or stash the work there, and run the command again",
  });
}
