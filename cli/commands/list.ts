import { list } from "../../core/ops/list.js";
import { defineCommand } from "../command.js";
import { IGNORED_FLAGS } from "../flags.js";
import { findingLines } from "../ui/findings.js";
import { listLines } from "../ui/list.js";

export default defineCommand({
  flags: IGNORED_FLAGS,
  examples: ["list", "list --json"],
  async run({ session }) {
    const result = await list(session);
    return { data: result, text: () => listLines(result), notes: () => findingLines(result.findings ?? []) };
  },
});
