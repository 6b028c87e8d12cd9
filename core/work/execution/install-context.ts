/** Brings the project's installed context into a new worktree. */

import fs from "node:fs";
import path from "node:path";
import { ContextsError } from "../../base/error.js";
import { isFolder, readIfPresent, statOf } from "../../base/files.js";
import type { Session } from "../../base/session.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { CACHE, CONTEXTS_FOLDER, FILES, ITEMS, JOURNAL } from "../../install/disk/layout.js";
import { isBackup } from "../../install/disk/privacy.js";
import { findPrivateProject } from "../../install/disk/private-project.js";
import { findProject } from "../../install/disk/project.js";
import { followRecords } from "../../install/disk/shared-records.js";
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
    JOURNAL,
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

/** Copying the checkout's cache saves a fetch, and covers a source whose relative path is wrong from a worktree. */
export async function installContext(options: InstallerOptions, project: string, worktree: string): Promise<void> {
  const checkout = findCheckout(project);
  const hidden = checkout ? readExcluded(checkout) : [];
  const destination = findCheckout(worktree);
  if (checkout && destination && hidden.includes(LOCK_NAME) && !statOf(path.join(worktree, LOCK_NAME))) {
    copyPrivate(hidden, project, worktree);
    return followRecords(checkout, destination);
  }
  const lock = readIfPresent(path.join(worktree, LOCK_NAME));
  const hasPrivate = isFolder(worktree) && findPrivateProject(findProject({ cwd: worktree })) !== undefined;
  if (lock === undefined && !hasPrivate) return;
  const [from, to] = [project, worktree].map((root) => path.join(root, CACHE)) as [string, string];
  if (isFolder(from) && !isFolder(to) && lock === readIfPresent(path.join(project, LOCK_NAME))) {
    fs.cpSync(from, to, { recursive: true, mode: fs.constants.COPYFILE_FICLONE });
  }
  await options.install({ cwd: worktree, offline: options.offline }).catch((error) => {
    // Without a lock of the team's the fault is a private source's, which stops no task.
    if (lock !== undefined || !(error instanceof ContextsError)) throw error;
    options.onProgress?.({ kind: "step", message: `Going on without your private sources: ${error.message}` });
  });
}
