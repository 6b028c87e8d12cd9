/** The one stream that polls, webhooks and answers feed. Each only says which item to look at. */
import type { Ledger } from "../../../schema/generated/inbox-ledger.js";
import { isListed } from "./inbox-record.js";

export interface InboxQueue {
  /** Items of repos that are not listed are dropped. */
  add(ids: readonly string[]): void;
  /** Whether something has come since `take`. What has merely failed waits for the next poll. */
  hasNews(): boolean;
  take(): string[];
  /** To be called before a look, so that news that comes during it keeps the item due. */
  begin(id: string): void;
  end(id: string): void;
}

export function createInboxQueue(inboxRecord: Ledger, save: () => void): InboxQueue {
  const stirred = new Set<string>();
  const listed = (ids: readonly string[]): string[] => ids.filter((id) => isListed(inboxRecord, id));
  return {
    add(ids) {
      for (const id of listed(ids)) stirred.add(id);
      inboxRecord.due = listed([...new Set([...inboxRecord.due, ...ids])]);
      save();
    },
    hasNews: () => stirred.size > 0,
    take() {
      stirred.clear();
      return listed(inboxRecord.due);
    },
    begin: (id) => void stirred.delete(id),
    end(id) {
      if (!stirred.has(id)) inboxRecord.due = inboxRecord.due.filter((other) => other !== id);
    },
  };
}
