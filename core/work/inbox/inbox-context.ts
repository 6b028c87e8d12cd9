/** What one `inbox run` works with. */
import type { ItemRecord, Ledger } from "../../../schema/generated/inbox-ledger.js";
import type { InboxAction } from "../../../schema/generated/output/inbox.js";
import type { ProposeResult } from "../../../schema/generated/output/propose.js";
import type { VerifyResult } from "../../../schema/generated/output/verify.js";
import type { Session } from "../../base/session.js";
import type { GitHubClient } from "../../sources/github/client.js";
import type { Thread } from "../../sources/github/thread.js";
import type { InstallerOptions } from "../execution/install-context.js";
import type { RunStorage } from "../records/storage.js";
import type { BaseWorktree } from "./base-worktree.js";

interface ProposeRequest extends Session {
  readonly node?: string;
  readonly text?: string;
  readonly message?: string;
  readonly dryRun?: boolean;
  readonly confirm?: (preview: ProposeResult) => Promise<boolean>;
}

/** The operations that the inbox calls, which code below `core/ops/` may not import. */
export interface InboxServices {
  context(options: Session & { query: string }): Promise<{ nodes: { file: string; text: string }[] }>;
  drift(options: Session): Promise<VerifyResult>;
  propose(options: ProposeRequest): Promise<ProposeResult>;
}

export interface InboxContext {
  readonly storage: RunStorage;
  readonly session: InstallerOptions;
  readonly services: InboxServices;
  readonly signal: AbortSignal;
  readonly dryRun: boolean;
  readonly github: GitHubClient;
  /** The token's account, in lower case. */
  readonly me: string;
  readonly base: BaseWorktree;
  /** Changed in place, then saved. */
  readonly record: Ledger;
  save(): void;
  /** Records a failure, after which the inbox goes on. */
  readonly onError: (error: unknown) => void;
  /** Reports a change that was made on GitHub. */
  readonly note: (action: InboxAction) => void;
}

/** An item, with its latest data from GitHub. */
export interface ItemWithThread {
  readonly thread: Thread;
  readonly item: ItemRecord;
}
