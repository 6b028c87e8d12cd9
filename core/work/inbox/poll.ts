import type { Ledger } from "../../../schema/generated/inbox-ledger.js";
import { changesUnder, readNotifications } from "../../sources/github/notifications.js";
import { slugIn } from "../../sources/github/thread.js";
import { reportProgress } from "../execution/run-context.js";
import { nowIso } from "../records/run-record.js";
import type { InboxContext } from "./inbox-context.js";
import { listedItems } from "./inbox-record.js";
import { stateLabelOf } from "./item-state.js";

const DAY = 24 * 60 * 60_000;
/** A notification may show up after a newer one. */
const OVERLAP = 60_000;

const stamp = (ms: number): string => new Date(ms).toISOString().replace(/\.\d+/, "");

/** Of a repo that is new to it, the inbox reads the last day's notifications. */
export function registerNewRepos(record: Ledger, repos: readonly string[]): void {
  const since = stamp(Date.now() - DAY);
  record.horizon ??= since;
  const { poll } = record;
  if (repos.some((slug) => !record.repos.includes(slug))) {
    Object.assign(poll, { since: [since, poll.since ?? since].sort()[0], lastModified: undefined });
  }
  record.repos = [...repos];
}

/** The items with notifications. The caller saves them together with the new `since`, so that a 304 hides none. */
export async function pollNotifications(inbox: InboxContext): Promise<readonly string[]> {
  const { poll } = inbox.record;
  const wait = (poll.nextAt ?? 0) - Date.now();
  if (wait > 0) {
    reportProgress(inbox, `GitHub allows the next poll in ${Math.ceil(wait / 1000)} s`);
    return [];
  }
  const notifications = await readNotifications(inbox.github, poll.since, poll.lastModified);
  const { items, newest, lastModified, waitSeconds } = notifications;
  const since = newest ? stamp(Date.parse(newest) - OVERLAP) : poll.since;
  Object.assign(poll, { at: nowIso(), nextAt: Date.now() + waitSeconds * 1000, since, lastModified });
  return items;
}

/** GitHub notifies nobody of their own comments, nor of labels, and of pushes only if asked to. */
export async function pollWaiting({ github, record }: InboxContext): Promise<string[]> {
  const waiting = listedItems(record).filter(([, { reason }]) => reason);
  const lists = new Map<string, Map<string, string>>();
  const changed: string[] = [];
  for (const [id, { state, changedAt }] of waiting) {
    const key = `${slugIn(id)} ${state}`;
    if (!lists.has(key)) lists.set(key, await changesUnder(github, slugIn(id), stateLabelOf(state)));
    if (lists.get(key)?.get(id) !== changedAt) changed.push(id);
  }
  return changed;
}
