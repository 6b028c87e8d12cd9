/** The paths of a wholly private install that the team has committed since. */
import { ContextsError } from "../../base/error.js";
import { quoteAll } from "../../base/words.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { git } from "../../sources/git/command.js";
import { readExcluded } from "../../sources/git/exclude.js";
import { trackedAmong } from "../../sources/git/index-file.js";
import { isBackup } from "./privacy.js";
import { HISTORY_NAME } from "./project.js";

/** A file that is only staged is the user's own, added by force. */
export async function findOvertaken(checkout: Checkout): Promise<string[]> {
  const hidden = readExcluded(checkout);
  if (!hidden.includes(LOCK_NAME)) return [];
  const paths = hidden
    .filter((path) => !isBackup(path) && path !== HISTORY_NAME)
    .map((path) => path.replace(/\/$/, ""));
  const tracked = await trackedAmong(checkout, paths);
  if (tracked.size === 0) return [];
  return git(checkout.folder, ["--literal-pathspecs", "ls-tree", "-z", "--name-only", "HEAD", "--", ...tracked])
    .paths()
    .catch(() => []);
}

export function overtakenError(paths: readonly string[]): ContextsError {
  return new ContextsError("tracked", `git now tracks ${quoteAll(paths)}, where your private install was`, {
    hint: "`contexts sync` puts your private sources beside the team's files",
  });
}

export async function refuseOvertaken(checkout: Checkout): Promise<void> {
  const paths = await findOvertaken(checkout);
  if (paths.length > 0) throw overtakenError(paths);
}
