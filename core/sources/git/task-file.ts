/**
 * A task's TASK.md, which git is to ignore in that worktree alone. `info/exclude` would also hide the user's own in
 * their checkout, so the repository's config includes an excludes file on condition of the worktree's git folder.
 */

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ifPossible, readIfPresent } from "../../base/files.js";
import { escapeWildcards, joinPath } from "../../base/paths.js";
import { withoutBom } from "../../base/text.js";
import { type Checkout, gitFoldersOf } from "./checkout.js";
import { git } from "./command.js";

const EXCLUDES = "contexts-task.exclude";
const CONFIG = "contexts-task.config";

/** In the project's folder. The pattern admits nothing else, since whoever is being checked can write that file. */
export function taskFileIn(worktree: Checkout): string | undefined {
  return readIfPresent(path.join(gitFoldersOf(worktree).own, EXCLUDES))?.match(/^.*\/(TASK(?:-\d+)?\.md)\n/)?.[1];
}

/** Ours takes the place of the user's `core.excludesFile`, so it repeats that. */
async function usersExcludes(origin: Checkout): Promise<string> {
  const [configured] = await git(origin, ["config", "--type=path", "core.excludesFile"]).lines();
  const standard = path.join(process.env.XDG_CONFIG_HOME || path.join(os.homedir(), ".config"), "git/ignore");
  const file = path.resolve(origin.top, configured ?? standard);
  return ifPossible(() => withoutBom(fs.readFileSync(file, "utf8"))) ?? "";
}

export async function hideTaskFile(origin: Checkout, worktree: Checkout, name: string): Promise<void> {
  const { own } = gitFoldersOf(worktree);
  const excludes = path.join(own, EXCLUDES);
  fs.writeFileSync(excludes, `/${escapeWildcards(joinPath(worktree.prefix, name))}\n${await usersExcludes(origin)}`);
  await git(origin, ["config", "--file", path.join(own, CONFIG), "core.excludesFile", excludes]).run();
  const folder = `worktrees/${path.basename(own)}`;
  const key = `includeIf.gitdir:./${escapeWildcards(folder)}.path`;
  // If the config cannot be written the file shows in `git status`, and is still never merged.
  await git(origin, ["config", "--local", key, `${folder}/${CONFIG}`]).output();
}

/** Takes out of the repository's config what was there for worktrees that are gone. */
export async function forgetTaskFiles(origin: Checkout): Promise<void> {
  const listed = await git(origin, ["config", "--local", "--get-regexp", "^includeif\\.", `/${CONFIG}$`]).lines();
  for (const line of listed) {
    const [, section = "", file = ""] = /^(.*)\.path (.*)$/.exec(line) ?? [];
    if (fs.existsSync(path.join(gitFoldersOf(origin).common, file))) continue;
    await git(origin, ["config", "--local", "--unset", `${section}.path`]).output();
  }
}
