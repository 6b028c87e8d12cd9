/** The options of the operations. They have their own file so that the library's types need none of their imports. */

import type { LogText } from "../../../schema/generated/output/runs.js";
import type { PlannerQuestion } from "../../../schema/generated/planner-answer.js";
import type { Need } from "../../../schema/generated/run.js";
import type { Session } from "../../base/session.js";

/** For the operations that start agents or the project's commands. */
export interface WorkOptions extends Session {
  /** `claude`, `codex`, `gemini`, or a name under `runners`. */
  readonly runner?: string;
  /** Ends every process that was started. */
  readonly signal?: AbortSignal;
  readonly dryRun?: boolean;
}

export interface PlanOptions extends WorkOptions {
  /** A Markdown file. */
  readonly spec?: string;
  /** In the place of `spec`: what is needed, for a planner agent to draft a brief from. */
  readonly prompt?: string;
  /** Puts one of the planner's questions to a person. Without it they become assumptions or deferred decisions. */
  readonly ask?: (question: PlannerQuestion) => Promise<string>;
}

export interface DeliveryOptions extends WorkOptions {
  /** Allow changes under a locked decision, and to a script that a gate starts. */
  readonly approve?: boolean;
  /** Asked in the place of `approve`. */
  readonly confirm?: (need: Need) => Promise<boolean>;
  /** Who approves. Default: git's `user.name`. */
  readonly by?: string;
}

export interface ApproveOptions extends Session {
  readonly id: string;
  /** Which of the run's questions. Default: the plan, if it waits; else all of them. */
  readonly needs?: readonly string[];
  /** Decide on the plan, as the project's files now make it, even while the run has questions. */
  readonly plan?: boolean;
  readonly deny?: boolean;
  /** Default: git's `user.name`. */
  readonly by?: string;
  /** For the workers to read. */
  readonly note?: string;
  /** Refuse unless the run's `hash` starts so: plan, contracts and commands are then those that were read. */
  readonly hash?: string;
  readonly dryRun?: boolean;
}

export interface InboxRunOptions extends Session {
  /** Poll once, do what is due, and return. */
  readonly once?: boolean;
  /** As `once`, and agents run, but nothing changes on GitHub or in `ledger.json`. */
  readonly dryRun?: boolean;
  /** Also take webhooks, signed with `CONTEXTS_WEBHOOK_SECRET`. */
  readonly webhookPort?: number;
  /** Default: 127.0.0.1. */
  readonly webhookHost?: string;
  /** Stops the inbox, and its agent. */
  readonly signal?: AbortSignal;
}

export interface OneRunOptions extends Session {
  /** Default: the run in whose worktree `cwd` lies. */
  readonly id?: string;
}

export interface PartOptions extends OneRunOptions {
  /** A worker or a gate. */
  readonly name?: string;
}

export interface LogsOptions extends PartOptions {
  /** From 1. Default: the last. */
  readonly attempt?: number;
  /** What the agent was told, in the place of what it printed. */
  readonly prompt?: boolean;
  /** Wait for the attempt to end, and get its output as it comes. */
  readonly follow?: (output: LogText) => void;
  /** Ends the following. */
  readonly signal?: AbortSignal;
}
