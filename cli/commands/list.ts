import { list } from "../../core/ops/list.js";
import { defineCommand } from "../command.js";
import { IGNORED_FLAGS, USER_LEVEL } from "../flags.js";
import { findingLines } from "../ui/findings.js";
import { listLines } from "../ui/list.js";

export default defineCommand({
  flags: { ...USER_LEVEL, ...IGNORED_FLAGS },
  examples: ["list", "list --json"],
  async run({ flags, session }) {
    const result = await list({ ...flags, ...session });
    return { data: result, text: () => listLines(result), notes: () => findingLines(result.findings ?? []) };
  },
});
