/** The answer to a hook, in the form that its vendor reads. */
import path from "node:path";
import type { HookResult, Vendor } from "../../../schema/generated/output/hook.js";
import type { Session } from "../../base/session.js";
import { HOOKED_TOOLS } from "../../tools/registry.js";
import { namesAgent } from "./caller.js";
import { type HookEvent, writesOf } from "./event.js";
import { describeFailure } from "./failure.js";
import type { HookDecision } from "./pre-tool-use.js";

export interface HookRequest extends Pick<Session, "cwd"> {
  readonly event: "session-start" | "pre-tool-use";
  readonly agent?: string;
}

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
    return text ? answerSessionStart(vendor, text, drift) : { vendor };
  }
  const writes = writesOf(event, cwd);
  const decision = writes.length > 0 && (await (await import("./pre-tool-use.js")).decideWrites(writes, cwd, caller));
  return decision ? answerPreToolUse(vendor, decision) : { vendor };
}

/**
 * Under a contract, a write that cannot be checked is denied, and a session starts and is told what went wrong. With
 * no agent set, a failure of ours is no reason to stop or disturb anyone.
 */
export function answerFailure(request: HookRequest, thrown: unknown, vendor: Vendor, event?: HookEvent): HookResult {
  const isBound = namesAgent({ agent: request.agent, subagent: event?.subagent });
  const cause = describeFailure(thrown);
  if (request.event === "pre-tool-use") {
    const reason = `\`contexts\` cannot check this write: ${cause}`;
    return isBound ? answerPreToolUse(vendor, { decision: "deny", reason }) : { vendor };
  }
  const problem = `\`contexts\` cannot give this session its context: ${cause}`;
  return answerSessionStart(vendor, problem, isBound ? [problem] : []);
}
