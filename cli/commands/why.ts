import { why } from "../../core/ops/why.js";
import { defineCommand } from "../command.js";
import { OFFLINE } from "../flags.js";
import { findingLines } from "../ui/findings.js";
import { tokenLines } from "../ui/tokens.js";
import { targetLines, writerLines } from "../ui/why.js";

export default defineCommand({
  args: "[path]",
  offers: ["files"],
  flags: OFFLINE,
  examples: ["why src/api/orders.ts"],
  async run({ args: [path = "."], session }) {
    const result = await why({ ...session, path });
    return {
      data: result,
      text: () => [...targetLines(result), ...tokenLines(result), ...writerLines(result)],
      notes: () => findingLines(result.findings ?? []),
    };
  },
});
