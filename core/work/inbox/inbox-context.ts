/** What one `inbox run` works with. */
import type { ItemRecord, Ledger } from "../../../schema/generated/inbox-ledger.js";
import type { InboxAction } from "../../../schema/generated/output/inbox.js";
import type { ProposeResult } from "../../../schema/generated/output/propose.js";
import type { VerifyResult } from "../../../schema/generated/output/verify.js";
import type { Session } from "../../base/session.js";
import type { Environment } from "../../sources/git/run.js";
import type { GitHubClient } from "../../sources/github/client.js";
import type { Thread } from "../../sources/github/thread.js";
import type { RunContext } from "../execution/run-context.js";
import type { ApprovedPlan } from "../plan/approved-plan.js";
import type { Run } from "../records/run-record.js";
import type { RunStorage } from "../records/storage.js";
import type { BaseWorktree } from "./base-worktree.js";

interface ProposeRequest {
  readonly cwd: string;
  readonly node?: string;
  readonly text?: string;
  readonly message?: string;
  readonly dryRun?: boolean;
  readonly confirm?: (preview: ProposeResult) => Promise<boolean>;
}

/** The operations that the inbox calls, which sit above it. */
export interface InboxServices {
  installContext(project: string, worktree: string): Promise<void>;
  withRunContext<T>(
    run: Run,
    approvedPlan: ApprovedPlan,
    how: { runner: string; env: Environment },
    work: (runContext: RunContext) => Promise<T>,
  ): Promise<T>;
  /** The nodes that match some words, as an agent reads them. */
  search(cwd: string, query: string): Promise<{ file: string; text: string }[]>;
  drift(cwd: string): Promise<VerifyResult>;
  propose(options: ProposeRequest): Promise<ProposeResult>;
}

export interface InboxContext {
  readonly storage: RunStorage;
  readonly session: Session;
  readonly services: InboxServices;
  readonly signal: AbortSignal;
  readonly dryRun: boolean;
  readonly github: GitHubClient;
  /** The token's account, in lower case. */
  readonly me: string;
  readonly base: BaseWorktree;
  /** Changed in place, then saved. */
  readonly inboxRecord: Ledger;
  save(): void;
  /** Tells of a change on GitHub. */
  readonly note: (action: InboxAction) => void;
}

/** An item, with what GitHub has just said of it. */
export interface ItemWithThread {
  readonly thread: Thread;
  readonly item: ItemRecord;
}
