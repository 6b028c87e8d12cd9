/** Apart from the operations, whose imports the library's types must not need. */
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
