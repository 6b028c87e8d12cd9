/** Brings the project's installed context into a new worktree. */

import fs from "node:fs";
import path from "node:path";
import { ContextsError } from "../../base/error.js";
import { isFolder, readIfPresent, statOf } from "../../base/files.js";
import type { Session } from "../../base/session.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { CACHE, CONTEXTS_FOLDER, FILES, ITEMS, JOURNAL } from "../../install/disk/layout.js";
import { isBackup } from "../../install/disk/privacy.js";
import { hasSharedLock, hidesRecords } from "../../install/disk/private-records.js";
import { followRecords, isWhollyPrivate } from "../../install/disk/shared-records.js";
import { type Checkout, findCheckout } from "../../sources/git/checkout.js";
import { readExcluded, writeExcluded } from "../../sources/git/exclude.js";

export interface InstallerOptions extends Session {
  /** The `install` operation, which code below `core/ops/` may not import. */
  readonly install: (session: Session) => Promise<unknown>;
}

const INSTALLED = [
  FILES,
  ITEMS,
  CACHE,
  JOURNAL,
  `${CONTEXTS_FOLDER}/.gitignore`,
  `${CONTEXTS_FOLDER}/.gitattributes`,
  `${CONTEXTS_FOLDER}/.npmignore`,
];

/** Under `commit: none` git brings no context to a worktree. It hides its copies itself, as they may outlast ours. */
async function copyPrivate(origin: Checkout, worktree: Checkout): Promise<void> {
  const hidden = readExcluded(origin).filter((file) => !isBackup(file));
  await writeExcluded(worktree, [...readExcluded(worktree), ...hidden]);
  if (!statOf(path.join(worktree.folder, LOCK_NAME))) followRecords(origin, worktree);
  for (const file of hidden.flatMap((one) => (one === `${CONTEXTS_FOLDER}/` ? INSTALLED : one))) {
    const [from, to] = [path.join(origin.folder, file), path.join(worktree.folder, file)];
    if (statOf(from) && !statOf(to)) fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true });
  }
}

/** Only a private source's folder ignores itself. Whether a worktree gets it is for `install` to say. */
const isPrivateCache = (cache: string, file: string): boolean =>
  path.dirname(file) === cache && isFolder(file) && statOf(path.join(file, ".gitignore")) !== undefined;

/** Copying the checkout's cache saves a fetch, and covers a source whose relative path is wrong from a worktree. */
export async function installContext(options: InstallerOptions, project: string, worktree: string): Promise<void> {
  const [origin, checkout] = [findCheckout(project), findCheckout(worktree)];
  const lock = readIfPresent(path.join(worktree, LOCK_NAME));
  if (origin && checkout && hidesRecords(origin) && (lock === undefined || isWhollyPrivate(lock))) {
    return copyPrivate(origin, checkout);
  }
  if (lock === undefined && !(isFolder(worktree) && checkout && hasSharedLock(checkout))) return;
  const [from, to] = [project, worktree].map((root) => path.join(root, CACHE)) as [string, string];
  if (isFolder(from) && !isFolder(to) && lock === readIfPresent(path.join(project, LOCK_NAME))) {
    const filter = (file: string): boolean => !isPrivateCache(from, file);
    fs.cpSync(from, to, { recursive: true, filter, mode: fs.constants.COPYFILE_FICLONE });
  }
  await options.install({ cwd: worktree, offline: options.offline }).catch((error) => {
    // Without a lock of the team's the fault is a private source's, which stops no task.
    if (lock !== undefined || !(error instanceof ContextsError)) throw error;
    options.onProgress?.({ kind: "step", message: `Going on without your private sources: ${error.message}` });
  });
}
