import { sync } from "../../core/ops/sync.js";
import { defineCommand } from "../command.js";
import { INSTALL_FLAGS, RECURSIVE } from "../flags.js";
import { changesOutcome } from "../ui/changes.js";

export default defineCommand({
  flags: { ...RECURSIVE, ...INSTALL_FLAGS },
  examples: ["sync", "sync --dry-run", "sync -r"],
  async run({ flags, session }) {
    if (flags.recursive) return (await import("../fleet/sync.js")).run({ ...flags, ...session });
    return changesOutcome(await sync({ ...flags, ...session }), { dryRun: flags.dryRun, listSkipped: true });
  },
});
