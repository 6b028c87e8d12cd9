/** What `run`, `ship` and `task` set up before they start agents or commands. */
import fs from "node:fs";
import path from "node:path";
import { isFolder, readIfPresent, statOf } from "../../base/files.js";
import type { Session } from "../../base/session.js";
import { CACHE, FILES, HOME } from "../../disk/layout.js";
import { isBackup } from "../../disk/privacy.js";
import { findCheckout } from "../../git/checkout.js";
import { readExcluded } from "../../git/exclude.js";
import type { Environment } from "../../git/run.js";
import { LOCK_NAME } from "../../lock/lock.js";
import { whileCancellable } from "../../run/cancel.js";
import type { Run } from "../../run/records.js";
import { chooseRunner, type Runner } from "../../run/runners/choose.js";
import type { Shift } from "../../run/shift.js";
import type { Terms } from "../../run/terms.js";
import { install } from "../install.js";
import type { WorkOptions } from "./work-options.js";

/** Under `commit: none` git brings no context to a worktree. The copies stay hidden, as worktrees share `info/exclude`. */
function copyPrivate(hidden: readonly string[], project: string, worktree: string): void {
  const installed = [FILES, CACHE, `${HOME}/.gitignore`, `${HOME}/.gitattributes`, `${HOME}/.npmignore`];
  for (const file of hidden.flatMap((one) => (one === `${HOME}/` ? installed : one))) {
    const [from, to] = [path.join(project, file), path.join(worktree, file)];
    if (isBackup(file) || !statOf(from) || statOf(to)) continue;
    fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true });
  }
}

/** The checkout's cache spares a fetch, and serves a source whose relative path leads nowhere from a worktree. */
export async function furnish({ offline }: Session, project: string, worktree: string): Promise<void> {
  const checkout = findCheckout(project);
  const hidden = checkout ? readExcluded(checkout) : [];
  if (hidden.includes(LOCK_NAME)) return copyPrivate(hidden, project, worktree);
  const lock = readIfPresent(path.join(worktree, LOCK_NAME));
  if (lock === undefined) return;
  const [from, to] = [project, worktree].map((root) => path.join(root, CACHE)) as [string, string];
  if (isFolder(from) && !isFolder(to) && lock === readIfPresent(path.join(project, LOCK_NAME))) {
    fs.cpSync(from, to, { recursive: true, mode: fs.constants.COPYFILE_FICLONE });
  }
  await install({ cwd: worktree, offline });
}

export function inShift<T>(
  run: Run,
  terms: Terms,
  options: WorkOptions & { readonly env?: Environment },
  work: (shift: Shift) => Promise<T>,
): Promise<T> {
  const { env = process.env } = options;
  let chosen: Runner | undefined;
  function runner(): Runner {
    chosen ??= chooseRunner(options.runner ?? run.record.runner ?? terms.settings.runner, terms.runners, env);
    run.record.runner = chosen.name;
    return chosen;
  }
  return whileCancellable(run, options.signal, (signal) =>
    work({ run, terms, session: options, signal, env, runner, furnish: (...roots) => furnish(options, ...roots) }),
  );
}
