import { contract } from "../../core/ops/contract.js";
import { defineCommand } from "../command.js";
import { OFFLINE } from "../flags.js";
import { agentTable } from "../ui/agents.js";
import { findingLines } from "../ui/findings.js";

export default defineCommand({
  args: "[...agents]",
  offers: ["agents"],
  flags: OFFLINE,
  examples: ["contract", "contract payments-team", "contract alice bob", "contract payments-team --json"],
  async run({ args, session }) {
    const result = await contract({ ...session, agent: args.join(",") || undefined });
    return {
      data: result,
      text: () => result.prompt ?? agentTable(result.agents ?? []),
      notes: () => findingLines(result.findings),
    };
  },
});
