import type { InboxStatus } from "../../../schema/generated/output/inbox.js";
import type { Session } from "../../base/session.js";
import { type Project, readManifest } from "../../install/disk/project.js";
import { readInboxRecord, setPaused } from "../../work/inbox/inbox-record.js";
import { viewInbox } from "../../work/inbox/view.js";
import { findRunStorage } from "../../work/records/storage.js";

export interface PauseOptions extends Session {
  readonly dryRun?: boolean;
}

/** The inbox takes its settings from the default branch, so a broken manifest here must not hide its state. */
async function configuredRepos(project: Project): Promise<string[] | undefined> {
  const found = await readManifest(project).catch(() => undefined);
  return found?.manifest?.inbox?.repos;
}

/** Needs no network, token or settings. `approve({ id: item.run, needs: [item.question.need] })` answers an item. */
export async function inboxStatus(options: Session = {}): Promise<InboxStatus> {
  const storage = findRunStorage(options);
  const status = viewInbox(storage, readInboxRecord(storage));
  return status.repos.length > 0 ? status : { ...status, configured: await configuredRepos(storage.project) };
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
