import { ship } from "../../core/ops/ship.js";
import { defineCommand } from "../command.js";
import { APPROVAL_FLAGS, OFFLINE, RUNNER, WRITE_FLAGS } from "../flags.js";
import { interruptSignal } from "../interrupt.js";
import { confirmApproval } from "../ui/delivery.js";
import { shipLines } from "../ui/ship.js";

export default defineCommand({
  args: "<id>",
  offers: ["runs"],
  flags: {
    merge: { description: "Merge into the base here, and push nothing" },
    noResolver: { description: "Leave a conflict to a person" },
    ...RUNNER,
    ...APPROVAL_FLAGS,
    ...OFFLINE,
    ...WRITE_FLAGS,
  },
  examples: ["ship checkout-v2", "ship checkout-v2 --merge", "ship checkout-v2 --dry-run"],
  async run({ args: [id = ""], flags, session, canAsk }) {
    const confirm = canAsk && !flags.dryRun ? confirmApproval : undefined;
    const result = await ship({ ...flags, ...session, id, confirm, signal: interruptSignal() });
    return { data: result, ok: result.status !== "needsHuman", text: () => shipLines(result) };
  },
});
