import { contract } from "../../core/ops/contract.js";
import { defineCommand } from "../command.js";
import { OFFLINE } from "../flags.js";
import { agentTable } from "../ui/agents.js";
import { findingLines } from "../ui/findings.js";

export default defineCommand({
  args: "[agent]",
  offers: ["agents"],
  flags: OFFLINE,
  examples: ["contract", "contract payments-team", "contract payments-team --json"],
  async run({ args: [agent], session }) {
    const result = await contract({ ...session, agent });
    return {
      data: result,
      text: () => result.prompt ?? agentTable(result.agents ?? []),
      notes: () => findingLines(result.findings),
    };
  },
});
