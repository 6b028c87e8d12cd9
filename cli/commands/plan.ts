import { plan } from "../../core/ops/plan.js";
import { defineCommand } from "../command.js";
import { OFFLINE, RUNNER, WRITE_FLAGS } from "../flags.js";
import { interruptSignal } from "../interrupt.js";
import { plannedLines } from "../ui/plan.js";
import { plannerAsker } from "../ui/prompts.js";

export default defineCommand({
  args: "[spec.md]",
  offers: ["files"],
  flags: {
    prompt: { value: "text", description: "Have a planner agent draft the brief from this request" },
    ...RUNNER,
    ...OFFLINE,
    ...WRITE_FLAGS,
    dryRun: { description: "Show the plan and save none" },
  },
  examples: ["plan specs/checkout-v2.md", 'plan --prompt "I need gift cards at checkout"'],
  async run({ args: [spec], flags, session, canAsk }) {
    const signal = flags.prompt === undefined ? undefined : interruptSignal();
    const ask = canAsk && signal ? plannerAsker(signal) : undefined;
    const result = await plan({ ...flags, ...session, spec, ask, signal });
    return { data: result, text: () => plannedLines(result, flags) };
  },
});
