import { propose } from "../../core/ops/propose.js";
import { defineCommand } from "../command.js";
import { WRITE_FLAGS } from "../flags.js";
import { findingLines } from "../ui/findings.js";
import { confirmProposals, proposeLines } from "../ui/proposals.js";

export default defineCommand({
  args: "[...path-or-item]",
  offers: ["files-or-items"],
  flags: {
    message: { short: "m", value: "why", description: "The commit's message" },
    local: { description: "Keep additions in the folder's own file instead" },
    patch: { description: "Write a patch for each source, and change nothing else" },
    node: { value: "path", description: "Propose this node, new or changed" },
    file: { value: "file", offers: "files", description: "The text for --node" },
    ...WRITE_FLAGS,
  },
  examples: [
    'propose -m "Refunds need a reason"',
    "propose skill:pdf .agents/skills/pdf/new-script.py",
    "propose --local src/api",
    "propose --node payments/refunds.md --file draft.md",
  ],
  async run({ args, flags, session, canAsk }) {
    const result = await propose({ ...flags, ...session, paths: args, confirm: canAsk ? confirmProposals : undefined });
    return {
      data: result,
      text: () => proposeLines(result, flags.dryRun),
      notes: () => findingLines(result.findings),
    };
  },
});
