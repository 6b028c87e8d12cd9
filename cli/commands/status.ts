import { isClean } from "../../core/install/pipeline/drift.js";
import { status } from "../../core/ops/status.js";
import { defineCommand } from "../command.js";
import { IGNORED_FLAGS, OFFLINE, RECURSIVE, tagFlag, USER_LEVEL } from "../flags.js";
import { statusLines } from "../ui/status.js";

export default defineCommand({
  flags: {
    remote: { description: "Also ask upstream for updates" },
    ...tagFlag("Also assert that this profile is in use"),
    ...USER_LEVEL,
    ...RECURSIVE,
    ...OFFLINE,
    ...IGNORED_FLAGS,
  },
  examples: ["status", "status --tag default", "status --remote", "status -r"],
  async run({ flags, session }) {
    const options = { ...flags, ...session };
    if (flags.recursive) return (await import("../fleet/status.js")).fleetStatusOutcome(options);
    const result = await status(options);
    return { data: result, ok: isClean(result), text: () => statusLines(result, { isUserLevel: flags.global }) };
  },
});
