import { sync } from "../../core/ops/sync.js";
import { defineCommand } from "../command.js";
import { INSTALL_FLAGS, RECURSIVE } from "../flags.js";
import { changesOutcome } from "../ui/changes.js";

export default defineCommand({
  flags: { ...RECURSIVE, ...INSTALL_FLAGS },
  examples: ["sync", "sync --dry-run", "sync -r"],
  async run({ flags, session }) {
    if (flags.recursive) {
      const { syncAll } = await import("../../core/ops/fleet/sync.js");
      return (await import("../fleet/changes.js")).fleetChangesOutcome(await syncAll({ ...flags, ...session }), flags);
    }
    return changesOutcome(await sync({ ...flags, ...session }), { dryRun: flags.dryRun, listSkipped: true });
  },
});
