import path from "node:path";
import type { HookResult, Vendor } from "../../schema/generated/output/hook.js";
import { type ErrorCode, toContextsError } from "../base/error.js";
import type { Session } from "../base/session.js";
import { type HookEvent, parseHookEvent, writesOf } from "../contracts/hooks/event.js";
import type { HookDecision } from "../contracts/hooks/pre-tool-use.js";
import { HOOKED_TOOLS } from "../tools/registry.js";

export interface HookOptions extends Pick<Session, "cwd"> {
  readonly event: "session-start" | "pre-tool-use";
  /** Reads the vendor's JSON. It is called here so that a failure to read is answered like any other. */
  readonly input: () => string;
  readonly agent?: string;
  /** For events that do not tell. Default: `claude`. */
  readonly vendor?: Vendor;
}

const MAX_ERROR_CHARACTERS = 2000;
const HINTS: Partial<Record<ErrorCode, string>> = {
  unreachable: "hooks never fetch, so run `contexts install`",
  "no-lock": "restore the lock or run `contexts sync`; `contexts setup --remove` takes these hooks out",
};

function explain(thrown: unknown): string {
  const { code, message, hint } = toContextsError(thrown);
  const remedy = HINTS[code] ?? hint;
  return message.slice(0, MAX_ERROR_CHARACTERS) + (remedy ? `\nhint: ${remedy}` : "");
}

function answerPreToolUse(vendor: Vendor, { decision, reason }: HookDecision): HookResult {
  const { hooks } = HOOKED_TOOLS[vendor];
  if (decision === "deny" || hooks.asks) {
    return { vendor, decision, reason, output: { ...hooks.decision(decision, reason) } };
  }
  return answerPreToolUse(vendor, {
    decision: "deny",
    reason: `${reason}\nThis agent's hooks cannot ask, so a person must make the change.`,
  });
}

function answerSessionStart(vendor: Vendor, context: string, drift: readonly string[]): HookResult {
  const output = HOOKED_TOOLS[vendor].hooks.briefing(context, drift.join("\n") || undefined);
  return { vendor, context, drift: [...drift], output: { ...output } };
}

async function answer(options: HookOptions, event: HookEvent, vendor: Vendor): Promise<HookResult> {
  const cwd = path.resolve(options.cwd ?? ".", event.cwd ?? ".");
  const caller = { agent: options.agent, subagent: event.subagent };
  if (options.event === "session-start") {
    const { text, drift } = await (await import("../contracts/hooks/session-start.js")).sessionStartText(
      cwd,
      vendor,
      caller,
    );
    return answerSessionStart(vendor, text, drift);
  }
  const writes = writesOf(event, cwd);
  const hookDecision =
    writes.length > 0 && (await (await import("../contracts/hooks/pre-tool-use.js")).decideWrites(writes, cwd, caller));
  return hookDecision ? answerPreToolUse(vendor, hookDecision) : { vendor };
}

/** Answers an agent's hook without the network. It never throws, because agents carry on after a hook that fails. */
export async function hook(options: HookOptions): Promise<HookResult> {
  let vendor = options.vendor ?? "claude";
  try {
    const input = options.input();
    const event = parseHookEvent(options.event === "session-start" ? input.trim() || "{}" : input);
    vendor = event.vendor ?? vendor;
    return await answer(options, event, vendor);
  } catch (thrown) {
    if (options.event === "pre-tool-use") {
      return answerPreToolUse(vendor, {
        decision: "deny",
        reason: `\`contexts\` cannot check this write: ${explain(thrown)}`,
      });
    }
    const problem = `\`contexts\` cannot give this session its context: ${explain(thrown)}`;
    return answerSessionStart(vendor, problem, [problem]);
  }
}
