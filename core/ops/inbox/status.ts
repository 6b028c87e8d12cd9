import type { InboxStatus } from "../../../schema/generated/output/inbox.js";
import type { Session } from "../../base/session.js";
import { readInboxRecord, setPaused } from "../../work/inbox/inbox-record.js";
import { viewInbox } from "../../work/inbox/view.js";
import { findRunStorage } from "../../work/records/storage.js";

export interface PauseOptions extends Session {
  readonly dryRun?: boolean;
}

/** Needs no network, token or settings. `approve({ id: item.run, needs: [item.question.need] })` answers an item. */
export async function inboxStatus(options: Session = {}): Promise<InboxStatus> {
  const storage = findRunStorage(options);
  return viewInbox(storage, readInboxRecord(storage));
}

/** An agent that is at work finishes. Nothing else starts or is posted, also after a restart. */
export async function inboxPause(options: PauseOptions = {}): Promise<InboxStatus> {
  if (!options.dryRun) setPaused(findRunStorage(options), true);
  return { ...(await inboxStatus(options)), paused: true };
}

export async function inboxResume(options: PauseOptions = {}): Promise<InboxStatus> {
  if (!options.dryRun) setPaused(findRunStorage(options), false);
  return { ...(await inboxStatus(options)), paused: false };
}
