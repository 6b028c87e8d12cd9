/** What git has stopped in the middle of, read from a worktree's git folder (gitrepository-layout(5)). */
import fs from "node:fs";
import path from "node:path";
import { ifPossible, statOf } from "../../base/files.js";
import { type Checkout, gitFoldersOf } from "./checkout.js";

const linesIn = (folder: string, file: string): string[] =>
  ifPossible(() => fs.readFileSync(path.join(folder, file), "utf8").split("\n")) ?? [];

/** These work on the branch that is checked out. */
const ON_HEAD: Readonly<Record<string, string>> = {
  "rebase-apply": "`git am`",
  MERGE_HEAD: "a merge",
  CHERRY_PICK_HEAD: "a cherry-pick",
  REVERT_HEAD: "a revert",
  sequencer: "a cherry-pick or revert",
};

/** A rebase or a bisect detaches `HEAD`, so its branch does not look checked out. */
function operationIn(folder: string, branch: string): string | undefined {
  const ref = `refs/heads/${branch}`;
  const rebased = ["rebase-merge/head-name", "rebase-apply/head-name", "rebase-merge/update-refs"];
  if (rebased.some((file) => linesIn(folder, file).includes(ref))) return "a rebase";
  if (linesIn(folder, "BISECT_START").includes(branch)) return "a bisect";
  if (!linesIn(folder, "HEAD").includes(`ref: ${ref}`)) return undefined;
  return Object.entries(ON_HEAD).find(([file]) => statOf(path.join(folder, file)))?.[1];
}

/** The unfinished operation, in any worktree, that will move a branch or return to it. */
export function operationOn(checkout: Checkout, branch: string): string | undefined {
  const { common } = gitFoldersOf(checkout);
  const linked = ifPossible(() => fs.readdirSync(path.join(common, "worktrees"))) ?? [];
  const folders = [common, ...linked.map((name) => path.join(common, "worktrees", name))];
  return folders.map((folder) => operationIn(folder, branch)).find(Boolean);
}

/** The commits in which an unfinished rebase or merge has put uncommitted work aside. No ref holds them. */
export function autostashes(worktree: Checkout): string[] {
  const files = ["rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"];
  return files.flatMap((file) => linesIn(gitFoldersOf(worktree).own, file)).filter(Boolean);
}
