/** What commits did to files, read from one `git log` however many files are asked about. */
import type { Checkout } from "./checkout.js";
import { git } from "./command.js";

export interface LoggedChange {
  readonly path: string;
  /** Where a renamed file was before. */
  readonly from?: string;
  /** Added and deleted. Only `--numstat` counts them. */
  readonly lines: number;
}

export interface LoggedCommit {
  readonly id: string;
  /** When it was committed, in milliseconds. */
  readonly time: number;
  readonly touches: LoggedChange[];
}

/** Runs git in some repository, and gives what it prints. */
export type GitRunner = (args: readonly string[]) => Promise<string>;

/** The same output whatever the user has configured. */
const LOG = ["log", "-z", "--format=%H %ct", "--root", "--no-follow", "--no-show-signature", "--no-color"];

const HEADER = /([\da-f]{40,}) (\d+)\0/;
const NUMSTAT = /([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/;
const NAME_STATUS = /(?:R\d+\0([^\0]+)|[A-Z]\d*)\0([^\0]+)\0/;
const RECORD = new RegExp(`\\n?(?:${HEADER.source}|${NUMSTAT.source}|${NAME_STATUS.source})`, "gy");

/** Newest first. `args` must hold `--numstat` or `--name-status`. */
export async function readLog(run: GitRunner, args: readonly string[]): Promise<LoggedCommit[]> {
  const commits: LoggedCommit[] = [];
  const output = await run([...LOG, ...args]);
  for (const [, id, seconds, added, deleted, countedFrom, counted, namedFrom, named] of output.matchAll(RECORD)) {
    const lines = (Number(added) || 0) + (Number(deleted) || 0);
    if (id) commits.push({ id, time: Number(seconds) * 1000, touches: [] });
    else commits.at(-1)?.touches.push({ path: (counted ?? named) as string, from: countedFrom ?? namedFrom, lines });
  }
  return commits;
}

/** The history of `HEAD` within the checkout's folder, with paths from there. */
export function logOf(checkout: Checkout, args: readonly string[]): Promise<LoggedCommit[]> {
  const run: GitRunner = (all) => git(checkout.folder, all).text();
  return readLog(run, [...args, "--relative", "--full-history", "HEAD", "--", "."]);
}

/** From each new path to the old one, between a commit and another, or else the working tree. */
export async function renamesSince(checkout: Checkout, ...commits: string[]): Promise<Map<string, string>> {
  const listing = ["--find-renames", "--diff-filter=R", "--name-status", "-z", "--relative"];
  const output = await git(checkout.folder, ["diff", ...listing, ...commits, "--"]).text();
  return new Map(Array.from(output.matchAll(new RegExp(NAME_STATUS, "gy")), ([, from = "", to = ""]) => [to, from]));
}
