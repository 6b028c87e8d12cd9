import type { HookResult, Vendor } from "../../schema/generated/output/hook.js";
import { answerEvent, answerFailure, type HookRequest } from "../contracts/hooks/answer.js";
import { type HookEvent, parseHookEvent } from "../contracts/hooks/event.js";

export interface HookOptions extends HookRequest {
  /** Reads the vendor's JSON. It is called here so that a failure to read is answered like any other. */
  readonly input: () => string;
  /** For events that do not show their vendor. Default: `claude`. */
  readonly vendor?: Vendor;
}

/** Answers an agent's hook without the network. It never throws, because agents carry on after a hook that fails. */
export async function hook(options: HookOptions): Promise<HookResult> {
  let vendor = options.vendor ?? "claude";
  let event: HookEvent | undefined;
  try {
    const input = options.input();
    event = parseHookEvent(options.event === "session-start" ? input.trim() || "{}" : input);
    vendor = event.vendor ?? vendor;
    return await answerEvent(options, event, vendor);
  } catch (thrown) {
    return answerFailure(options, thrown, vendor, event);
  }
}
