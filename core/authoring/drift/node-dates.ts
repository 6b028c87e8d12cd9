/**
 * When each file of a source last changed. The store holds one commit without its past, and the day of a pin says
 * nothing of one node, so the history is fetched: without file contents, and once for each pinned commit.
 */

import fs from "node:fs";
import path from "node:path";
import { ContextsError } from "../../base/error.js";
import { statOf } from "../../base/files.js";
import { isWithin, joinPath, normalizePath, relativePath } from "../../base/paths.js";
import type { Session } from "../../base/session.js";
import { shortCommit } from "../../base/words.js";
import type { LockedSource } from "../../formats/lock/lock.js";
import { findCheckout } from "../../sources/git/checkout.js";
import { git } from "../../sources/git/command.js";
import { isShallow, pathsChangedSince, UNSHALLOW } from "../../sources/git/history.js";
import { type GitRunner, readLog } from "../../sources/git/log.js";
import { systemGit } from "../../sources/git/system-git.js";
import { parseLocation, withoutCredentials } from "../../sources/specifier.js";
import { memoizeInStore } from "../../sources/store/store.js";
import { inScratchRepository, requireNetwork } from "../../sources/store/stored-commit.js";
import type { DriftContext } from "./context.js";

/** In milliseconds, by path from the source's root. Uncommitted changes count as made now. */
type Dates = ReadonlyMap<string, number>;

/** A change counts from when it reached the branch. Moving a file is none, and git sees that without its contents. */
async function lastChanges(run: GitRunner, commit: string, folder: string): Promise<[string, number][]> {
  const listing = ["--first-parent", "--diff-merges=first-parent", "--name-status", "--find-renames=100%"];
  const times = new Map<string, number>();
  const commits = await readLog(run, [...listing, "--no-relative", commit, "--"]);
  for (const { time, touches } of commits.reverse()) {
    for (const { path: file, from } of touches) times.set(file, times.get(from ?? "") ?? time);
  }
  return [...times]
    .filter(([file]) => file.endsWith(".md") && isWithin(folder, file))
    .map(([file, time]) => [relativePath(folder, file), time]);
}

function noHistory(what: string, hint: string): ContextsError {
  return new ContextsError("missing-ref", what, { hint });
}

async function inFolder(folder: string): Promise<Dates> {
  const checkout = statOf(folder) && findCheckout(fs.realpathSync.native(folder));
  if (!checkout) throw noHistory("its folder is in no git repository", "commit it, or give its nodes `lastReviewed`");
  if (isShallow(checkout)) throw noHistory("its clone is shallow", UNSHALLOW);
  const dates = new Map(await lastChanges((args) => git(checkout.folder, args).text(), "HEAD", checkout.prefix));
  for (const file of await pathsChangedSince(checkout, "HEAD")) dates.set(file, Date.now());
  return dates;
}

async function inRepository(fetchUrl: string, commit: string, folder: string, session: Session): Promise<Dates> {
  const remote = { url: withoutCredentials(fetchUrl), fetchUrl, session };
  const fetchAndRead = async (dir: string): Promise<[string, number][]> => {
    requireNetwork(remote, "the history");
    if (!(await systemGit.findCommit(dir, remote, commit))) {
      throw noHistory(`no branch or git tag holds ${shortCommit(commit)}`, "move the pin with `contexts update`");
    }
    if (statOf(path.join(dir, "shallow"))) throw noHistory("its repository is shallow", UNSHALLOW);
    const run: GitRunner = async (args) => {
      const { status, stdout, stderr } = await git({ gitDir: dir }, args).output();
      if (status !== 0) throw noHistory(stderr.trim(), "check that `git log` works in a clone of the source");
      return stdout.toString();
    };
    return lastChanges(run, commit, folder);
  };
  const fetchOnce = (): Promise<[string, number][]> => inScratchRepository(commit, fetchAndRead);
  return new Map(await memoizeInStore("node-dates", `${commit} ${folder}`, fetchOnce));
}

export function findDates({ checkout, session }: DriftContext, source: LockedSource): Promise<Dates> {
  const { request, commit, root } = source;
  const location = parseLocation(request.url);
  const place = location.kind === "git" ? location.fetchUrl : path.resolve(checkout.folder, location.path);
  const folder = joinPath(normalizePath(root ?? "."), normalizePath(request.path ?? "."));
  return commit ? inRepository(place, commit, folder, session) : inFolder(path.join(place, folder));
}
