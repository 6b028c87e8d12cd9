import { remove } from "../../core/ops/remove.js";
import { defineCommand } from "../command.js";
import { INSTALL_FLAGS, ONLY_PRIVATE, USER_LEVEL } from "../flags.js";
import { changesOutcome } from "../ui/changes.js";

export default defineCommand({
  args: "<...source-target-or-item>",
  offers: ["installed"],
  flags: { ...USER_LEVEL, ...ONLY_PRIVATE, ...INSTALL_FLAGS },
  examples: ["remove platform", "remove src/legacy", "remove skill:pdf"],
  async run({ args, flags, session }) {
    return changesOutcome(await remove({ ...flags, ...session, only: args }), { dryRun: flags.dryRun });
  },
});
