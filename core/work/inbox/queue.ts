/** Polls, webhooks and answers all add to this queue. Each only names an item to refresh. */
import type { Ledger } from "../../../schema/generated/inbox-ledger.js";
import { isListed } from "./inbox-record.js";

export interface InboxQueue {
  /** Items of repos that are not listed are dropped. */
  add(ids: readonly string[]): void;
  /** Whether something has come since `take`. What has merely failed waits for the next poll. */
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
