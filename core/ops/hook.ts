import path from "node:path";
import type { HookResult, Vendor } from "../../schema/generated/output/hook.js";
import { answerEvent, answerFailure, type HookRequest } from "../contracts/hooks/answer.js";
import { runsTwice } from "../contracts/hooks/command.js";
import { type HookEvent, parseHookEvent } from "../contracts/hooks/event.js";
import { HOOKED_TOOLS } from "../tools/registry.js";

export interface HookOptions extends HookRequest {
  /** Reads the vendor's JSON. It is called here so that a failure to read is answered like any other. */
  readonly input: () => string;
  /** For events that do not show their vendor. Default: `claude`. */
  readonly vendor?: Vendor;
}

async function answer(options: HookOptions): Promise<HookResult> {
  const owner = options.vendor ?? "claude";
  let vendor = owner;
  let event: HookEvent | undefined;
  try {
    const [input, folder] = [options.input(), path.resolve(options.cwd ?? ".")];
    event = parseHookEvent(options.event === "session-start" ? input.trim() || "{}" : input, folder);
    vendor = event.vendor ?? owner;
    // The tool's own hook does the briefing and the asking. A second denial does no harm.
    const isRepeat = vendor !== owner && runsTwice(folder, vendor, options.event);
    if (isRepeat && options.event === "session-start") return { vendor };
    const result = await answerEvent(options, event, vendor);
    return isRepeat && result.decision === "ask" ? { vendor } : result;
  } catch (thrown) {
    return answerFailure(options, thrown, vendor, event);
  }
}

/** Answers an agent's hook without the network. It never throws, because agents carry on after a hook that fails. */
export async function hook(options: HookOptions): Promise<HookResult> {
  const result = await answer(options);
  const { noObjection } = HOOKED_TOOLS[result.vendor].hooks;
  return options.event === "pre-tool-use" && noObjection ? { output: { ...noObjection }, ...result } : result;
}
