/** One pass over all that is due. What fails for one item is noted, and stops no other. */
import type { InboxContext } from "./inbox-context.js";
import { isPaused } from "./inbox-record.js";
import { pollNotifications, pollWaiting } from "./poll.js";
import type { InboxQueue } from "./queue.js";
import { refreshItem } from "./refresh-item.js";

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
