/** Polls, webhooks and answers all add to this queue. Each only names an item to refresh. */
import type { Ledger } from "../../../schema/generated/inbox-ledger.js";
import type { InboxContext } from "./inbox-context.js";
import { isListed, isPaused } from "./inbox-record.js";
import { pollNotifications, pollWaiting } from "./poll.js";
import { refreshItem } from "./refresh-item.js";

interface InboxQueue {
  /** Items of repos that are not listed are dropped. */
  add(ids: readonly string[]): void;
  /** Whether something was added since `take`. What has merely failed waits for the next poll. */
  hasNewItems(): boolean;
  take(): string[];
  /** Call it before a refresh, so that an item that is added again meanwhile stays due. */
  begin(id: string): void;
  end(id: string): void;
}

export function createInboxQueue(record: Ledger, save: () => void): InboxQueue {
  const added = new Set<string>();
  const listed = (ids: readonly string[]): string[] => ids.filter((id) => isListed(record, id));
  return {
    add(ids) {
      for (const id of listed(ids)) added.add(id);
      record.due = listed([...new Set([...record.due, ...ids])]);
      save();
    },
    hasNewItems: () => added.size > 0,
    take() {
      added.clear();
      return listed(record.due);
    },
    begin: (id) => void added.delete(id),
    end(id) {
      if (!added.has(id)) record.due = record.due.filter((other) => other !== id);
    },
  };
}

/** One pass over all that is due. What fails for one item is recorded, and stops no other. */
export async function runPollCycle(inbox: InboxContext, queue: InboxQueue, polls: boolean): Promise<void> {
  const isStopped = (): boolean => inbox.signal.aborted || (!inbox.dryRun && isPaused(inbox.storage));
  async function attempt(work: () => Promise<unknown>): Promise<void> {
    if (isStopped()) return;
    await work().catch(inbox.onError);
    inbox.save();
  }
  function refresh(id: string): ReturnType<typeof refreshItem> {
    queue.begin(id);
    return refreshItem(inbox, id);
  }
  for (const poll of polls ? [pollNotifications, pollWaiting] : []) {
    await attempt(async () => queue.add(await poll(inbox)));
  }

  // Every item gets its label before the first agent starts.
  const open: string[] = [];
  for (const id of queue.take()) await attempt(async () => ((await refresh(id)) ? open.push(id) : queue.end(id)));
  for (const id of open) {
    await attempt(async () => {
      for (let step = await refresh(id); step; step = await refresh(id)) {
        if (isStopped()) return;
        await step();
        inbox.save();
      }
      queue.end(id);
    });
  }
}
