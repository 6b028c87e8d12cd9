import { install } from "../../core/ops/install.js";
import { defineCommand } from "../command.js";
import { INSTALL_FLAGS, RECURSIVE, USER_LEVEL } from "../flags.js";
import { changesOutcome } from "../ui/changes.js";

export default defineCommand({
  flags: { ...USER_LEVEL, ...RECURSIVE, ...INSTALL_FLAGS },
  examples: ["install", "install --offline", "install -r"],
  async run({ flags, session }) {
    if (flags.recursive) {
      const { installAll } = await import("../../core/ops/fleet/install.js");
      return (await import("../fleet/changes.js")).fleetChangesOutcome(
        await installAll({ ...flags, ...session }),
        flags,
      );
    }
    return changesOutcome(await install({ ...flags, ...session }), { dryRun: flags.dryRun });
  },
});
