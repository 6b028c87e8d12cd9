/** The answer to a hook, in the form that its vendor reads. */
import path from "node:path";
import type { HookResult, Vendor } from "../../../schema/generated/output/hook.js";
import { type ErrorCode, toContextsError } from "../../base/error.js";
import type { Session } from "../../base/session.js";
import { HOOKED_TOOLS } from "../../tools/registry.js";
import { type HookEvent, writesOf } from "./event.js";
import type { HookDecision } from "./pre-tool-use.js";

export interface HookRequest extends Pick<Session, "cwd"> {
  readonly event: "session-start" | "pre-tool-use";
  readonly agent?: string;
}

const MAX_ERROR_CHARACTERS = 2000;
const HINTS: Partial<Record<ErrorCode, string>> = {
  unreachable: "hooks never fetch, so run `contexts install`",
  "no-lock": "restore the lock or run `contexts sync`; `contexts setup --remove` takes these hooks out",
};

function answerPreToolUse(vendor: Vendor, { decision, reason }: HookDecision): HookResult {
  const { hooks } = HOOKED_TOOLS[vendor];
  if (decision === "ask" && !hooks.asks) {
    const denial = `${reason}\nThis agent's hooks cannot ask, so a person must make the change.`;
    return answerPreToolUse(vendor, { decision: "deny", reason: denial });
  }
  return { vendor, decision, reason, output: { ...hooks.decision(decision, reason) } };
}

function answerSessionStart(vendor: Vendor, context: string, drift: readonly string[]): HookResult {
  const output = HOOKED_TOOLS[vendor].hooks.briefing(context, drift.join("\n") || undefined);
  return { vendor, context, drift: [...drift], output: { ...output } };
}

export async function answerEvent(request: HookRequest, event: HookEvent, vendor: Vendor): Promise<HookResult> {
  const cwd = path.resolve(request.cwd ?? ".", event.cwd ?? ".");
  const caller = { agent: request.agent, subagent: event.subagent };
  if (request.event === "session-start") {
    const { sessionStartText } = await import("./session-start.js");
    const { text, drift } = await sessionStartText(cwd, vendor, caller);
    return answerSessionStart(vendor, text, drift);
  }
  const writes = writesOf(event, cwd);
  const decision = writes.length > 0 && (await (await import("./pre-tool-use.js")).decideWrites(writes, cwd, caller));
  return decision ? answerPreToolUse(vendor, decision) : { vendor };
}

/** A write that cannot be checked is denied. A session still starts, and is told what went wrong. */
export function answerFailure({ event }: HookRequest, thrown: unknown, vendor: Vendor): HookResult {
  const error = toContextsError(thrown);
  const hint = HINTS[error.code] ?? error.hint;
  const cause = error.message.slice(0, MAX_ERROR_CHARACTERS) + (hint ? `\nhint: ${hint}` : "");
  if (event === "pre-tool-use") {
    return answerPreToolUse(vendor, { decision: "deny", reason: `\`contexts\` cannot check this write: ${cause}` });
  }
  const problem = `\`contexts\` cannot give this session its context: ${cause}`;
  return answerSessionStart(vendor, problem, [problem]);
}
