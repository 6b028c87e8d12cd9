/** What `run`, `ship` and `task` set up before they start agents or commands. */
import fs from "node:fs";
import path from "node:path";
import { isFolder, readIfPresent, statOf } from "../../base/files.js";
import type { Session } from "../../base/session.js";
import { LOCK_NAME } from "../../formats/lock/lock.js";
import { CACHE, FILES, HOME } from "../../install/disk/layout.js";
import { isBackup } from "../../install/disk/privacy.js";
import { findCheckout } from "../../sources/git/checkout.js";
import { readExcluded } from "../../sources/git/exclude.js";
import type { Environment } from "../../sources/git/run.js";
import type { WorkOptions } from "../../work/execution/options.js";
import type { RunContext } from "../../work/execution/run-context.js";
import type { ApprovedPlan } from "../../work/plan/approved-plan.js";
import { withCancellation } from "../../work/records/cancel-request.js";
import type { Run } from "../../work/records/run-record.js";
import { chooseRunner, type Runner } from "../../work/runners/choose.js";
import { install } from "../install.js";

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
export async function installContext({ offline }: Session, project: string, worktree: string): Promise<void> {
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

export function withRunContext<T>(
  run: Run,
  approvedPlan: ApprovedPlan,
  options: WorkOptions & { readonly env?: Environment },
  work: (runContext: RunContext) => Promise<T>,
): Promise<T> {
  const { env = process.env } = options;
  let chosen: Runner | undefined;
  function runner(): Runner {
    chosen ??= chooseRunner(
      options.runner ?? run.record.runner ?? approvedPlan.settings.runner,
      approvedPlan.runners,
      env,
    );
    run.record.runner = chosen.name;
    return chosen;
  }
  return withCancellation(run, options.signal, (signal) =>
    work({
      run,
      approvedPlan,
      session: options,
      signal,
      env,
      runner,
      installContext: (...roots) => installContext(options, ...roots),
    }),
  );
}
