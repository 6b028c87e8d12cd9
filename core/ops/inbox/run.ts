import type { InboxStatus } from "../../../schema/generated/output/inbox.js";
import { ContextsError } from "../../base/error.js";
import type { Session } from "../../base/session.js";
import { requireLockText } from "../../install/disk/lock-text.js";
import { closeBaseWorktree, inboxCheckoutOf } from "../../work/inbox/base-worktree.js";
import { WEBHOOK_SECRET } from "../../work/inbox/environment.js";
import type { InboxServices } from "../../work/inbox/inbox-context.js";
import { readInboxRecord, withInboxLock } from "../../work/inbox/inbox-record.js";
import { type InboxServeOptions, serveInbox } from "../../work/inbox/serve.js";
import { viewInbox } from "../../work/inbox/view.js";
import { findRunStorage } from "../../work/records/storage.js";
import { context } from "../context.js";
import { drift } from "../drift.js";
import { install } from "../install.js";
import { propose } from "../propose.js";

export interface InboxRunOptions extends Session {
  /** Poll once, do what is due, and return. */
  readonly once?: boolean;
  /** As `once`, and agents run, but nothing changes on GitHub or in the ledger. */
  readonly dryRun?: boolean;
  /** Also take webhooks, signed with `CONTEXTS_WEBHOOK_SECRET`. */
  readonly webhookPort?: number;
  /** Default: 127.0.0.1. */
  readonly webhookHost?: string;
  /** Stops the inbox, and its agent. */
  readonly signal?: AbortSignal;
}

const usage = (message: string, hint: string): ContextsError => new ContextsError("usage", message, { hint });

function webhookOf({ webhookPort: port, webhookHost, once, dryRun }: InboxRunOptions): InboxServeOptions["webhook"] {
  if (port === undefined && webhookHost === undefined) return undefined;
  if (port === undefined || port > 65_535) {
    throw usage("webhooks need a port up to 65535", "give one with `--webhook-port`");
  }
  if (once || dryRun) throw usage("`--once` and `--dry-run` end before a webhook could come", "drop `--webhook-port`");
  const secret = process.env[WEBHOOK_SECRET];
  if (!secret) {
    throw usage("webhooks need a secret", `set \`${WEBHOOK_SECRET}\` to the one that GitHub signs them with`);
  }
  return { port, host: webhookHost || "127.0.0.1", secret };
}

/** Turns requests on GitHub into agent work, until `signal` ends it. `lastError` is set if its last round failed. */
export async function inboxRun(options: InboxRunOptions = {}): Promise<InboxStatus> {
  const { dryRun = false, signal = new AbortController().signal } = options;
  const [storage, webhook] = [findRunStorage(options), webhookOf(options)];
  requireLockText(storage.project);
  inboxCheckoutOf(storage);
  const session = { cwd: options.cwd, onProgress: options.onProgress };
  const services: InboxServices = { install, context, drift, propose };
  const service = { services, storage, session, signal, dryRun, webhook, once: dryRun || options.once === true };
  const last = await withInboxLock(storage, async (assertHeld) => {
    const inboxRecord = readInboxRecord(storage);
    const served = serveInbox({ ...service, inboxRecord, assertHeld });
    const { actions, error } = await served.finally(() => closeBaseWorktree(storage));
    return { actions, lastError: error && inboxRecord.error };
  });
  return { ...viewInbox(storage, readInboxRecord(storage)), ...last };
}
