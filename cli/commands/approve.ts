import { approve } from "../../core/ops/approve.js";
import { defineCommand } from "../command.js";
import { OFFLINE, SIGNER, WRITE_FLAGS } from "../flags.js";
import { approvalLines } from "../ui/approval.js";

export default defineCommand({
  args: "<id> [...questions]",
  offers: ["runs"],
  flags: {
    deny: { description: "Say no" },
    plan: { description: "Decide on the plan, even while the run has questions" },
    ...SIGNER,
    note: { value: "text", description: "What to tell the workers" },
    hash: { value: "sha256", description: "Refuse unless the plan is still the one with this hash" },
    ...OFFLINE,
    ...WRITE_FLAGS,
  },
  examples: ["approve checkout-v2", "approve checkout-v2 --deny --by ana", "approve checkout-v2 proposal-3f2a1c9"],
  async run({ args: [id = "", ...needs], flags, session }) {
    const result = await approve({ ...flags, ...session, id, needs });
    return { data: result, text: () => approvalLines(result, flags) };
  },
});
