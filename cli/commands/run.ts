import { run } from "../../core/ops/run.js";
import { defineCommand } from "../command.js";
import { OFFLINE, RUNNER, SIGNER, WRITE_FLAGS } from "../flags.js";
import { interruptSignal } from "../interrupt.js";
import { confirmPlan, planLines } from "../ui/plan.js";
import { runOutcome } from "../ui/run.js";

export default defineCommand({
  args: "<id>",
  offers: ["runs"],
  flags: {
    ...RUNNER,
    answer: { value: "text", description: "What to tell the workers that are tried again" },
    ...SIGNER,
    ...OFFLINE,
    ...WRITE_FLAGS,
    yes: { short: "y", description: "Approve the plan as it stands, and ask nothing" },
  },
  examples: ["run checkout-v2", "run checkout-v2 -y --runner codex", 'run checkout-v2 --answer "Use the v2 endpoint"'],
  async run({ args: [id = ""], flags, session, canAsk }) {
    const confirm = canAsk ? confirmPlan : undefined;
    const view = await run({ ...flags, ...session, id, confirm, signal: interruptSignal() });
    return flags.dryRun ? { data: view, text: () => planLines(view) } : runOutcome(view);
  },
});
