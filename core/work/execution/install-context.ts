/** Brings the project's installed context into a new worktree. */
import fs from "node:fs";
import path from "node:path";
import { isFolder, readIfPresent, statOf } from "../../base/files.js";
import type { Session } from "../../base/session.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { CACHE, CONTEXTS_FOLDER, FILES, ITEMS } from "../../install/disk/layout.js";
import { isBackup } from "../../install/disk/privacy.js";
import { findCheckout } from "../../sources/git/checkout.js";
import { readExcluded } from "../../sources/git/exclude.js";

export interface InstallerOptions extends Session {
  /** The `install` operation, which code below `core/ops/` may not import. */
  readonly install: (session: Session) => Promise<unknown>;
}

/** Under `commit: none` git brings no context to a worktree. The copies stay hidden, as worktrees share `info/exclude`. */
function copyPrivate(hidden: readonly string[], project: string, worktree: string): void {
  const installed = [
    FILES,
    ITEMS,
    CACHE,
    `${CONTEXTS_FOLDER}/.gitignore`,
    `${CONTEXTS_FOLDER}/.gitattributes`,
    `${CONTEXTS_FOLDER}/.npmignore`,
  ];
  for (const file of hidden.flatMap((one) => (one === `${CONTEXTS_FOLDER}/` ? installed : one))) {
    const [from, to] = [path.join(project, file), path.join(worktree, file)];
    if (isBackup(file) || !statOf(from) || statOf(to)) continue;
    fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true });
  }
}

/** Only a private source's folder ignores itself. Whether a worktree gets it is for `install` to say. */
const isPrivateCache = (cache: string, file: string): boolean =>
  path.dirname(file) === cache && isFolder(file) && statOf(path.join(file, ".gitignore")) !== undefined;

/** Copying the checkout's cache saves a fetch, and covers a source whose relative path is wrong from a worktree. */
export async function installContext(options: InstallerOptions, project: string, worktree: string): Promise<void> {
  const checkout = findCheckout(project);
  const hidden = checkout ? readExcluded(checkout) : [];
  if (hidden.includes(LOCK_NAME)) return copyPrivate(hidden, project, worktree);
  const lock = readIfPresent(path.join(worktree, LOCK_NAME));
  if (lock === undefined) return;
  const [from, to] = [project, worktree].map((root) => path.join(root, CACHE)) as [string, string];
  if (isFolder(from) && !isFolder(to) && lock === readIfPresent(path.join(project, LOCK_NAME))) {
    const filter = (file: string): boolean => !isPrivateCache(from, file);
    fs.cpSync(from, to, { recursive: true, filter, mode: fs.constants.COPYFILE_FICLONE });
  }
  await options.install({ cwd: worktree, offline: options.offline });
}
