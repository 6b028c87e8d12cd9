/** One pass over all that is due. What fails for one item is noted, and stops no other. */

import type { InboxContext } from "./inbox-context.js";
import { isPaused } from "./inbox-record.js";
import { pollNotifications, pollWaiting } from "./poll.js";
import type { InboxQueue } from "./queue.js";
import { refreshItem } from "./refresh-item.js";

export interface PollCycle {
  readonly queue: InboxQueue;
  readonly polls: boolean;
  readonly onError: (error: unknown) => void;
}

export async function createPollCycle(inboxContext: InboxContext, { queue, polls, onError }: PollCycle): Promise<void> {
  const isStopped = (): boolean =>
    inboxContext.signal.aborted || (!inboxContext.dryRun && isPaused(inboxContext.storage));
  async function attempt(work: () => Promise<unknown>): Promise<void> {
    if (isStopped()) return;
    await work().catch(onError);
    inboxContext.save();
  }
  function lookAt(id: string): ReturnType<typeof refreshItem> {
    queue.begin(id);
    return refreshItem(inboxContext, id);
  }
  for (const poll of polls ? [pollNotifications, pollWaiting] : []) {
    await attempt(async () => queue.add(await poll(inboxContext)));
  }

  // Every item gets its label before the first agent starts.
  const open: string[] = [];
  for (const id of queue.take()) await attempt(async () => ((await lookAt(id)) ? open.push(id) : queue.end(id)));
  for (const id of open) {
    await attempt(async () => {
      for (let step = await lookAt(id); step; step = await lookAt(id)) {
        if (isStopped()) return;
        await step();
        inboxContext.save();
      }
      queue.end(id);
    });
  }
}
