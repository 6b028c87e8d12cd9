import type { InboxStatus } from "../../../schema/generated/output/inbox.js";
import { hasOnlyCodeowners } from "../../contracts/context/codeowners-file.js";
import { requireLockText } from "../../install/disk/project.js";
import type { InboxRunOptions } from "../../work/execution/options.js";
import { closeBaseWorktree, inboxCheckoutOf } from "../../work/inbox/base-worktree.js";
import { readInboxRecord, withInboxLock } from "../../work/inbox/inbox-record.js";
import { serveInbox } from "../../work/inbox/serve.js";
import { webhookOf } from "../../work/inbox/settings.js";
import { viewInbox } from "../../work/inbox/view.js";
import { findRunStorage } from "../../work/records/storage.js";
import { teamContext } from "../context.js";
import { drift } from "../drift.js";
import { teamInstall } from "../install.js";
import { teamPropose } from "../propose.js";

/** Turns requests on GitHub into agent work, until `signal` ends it. `lastError` is set if its last poll cycle failed. */
export async function inboxRun(options: InboxRunOptions = {}): Promise<InboxStatus> {
  const { dryRun = false, signal = new AbortController().signal } = options;
  const [storage, webhook] = [findRunStorage(options), webhookOf(options)];
  if (!(await hasOnlyCodeowners(storage.project))) requireLockText(storage.project);
  inboxCheckoutOf(storage);
  // What the agent answers is posted, so it gets nothing from private sources.
  const session = { cwd: options.cwd, onProgress: options.onProgress, install: teamInstall };
  const services = { context: teamContext, drift, propose: teamPropose };
  const service = { services, storage, session, signal, dryRun, webhook, once: dryRun || options.once === true };
  const last = await withInboxLock(storage, (assertHeld) =>
    serveInbox(service, assertHeld).finally(() => closeBaseWorktree(storage)),
  );
  return { ...viewInbox(storage, readInboxRecord(storage)), ...last };
}
