import { count } from "../../core/base/words.js";
import { isCurrent } from "../../core/install/pipeline/update.js";
import { update } from "../../core/ops/update.js";
import { defineCommand } from "../command.js";
import { ALLOW_RUN, INSTALL_FLAGS, ONLY_PRIVATE, RECURSIVE, tagFlag, USER_LEVEL } from "../flags.js";
import { changesOutcome, confirmation } from "../ui/changes.js";
import { confirmHeldItem } from "../ui/items.js";
import { versionLines } from "../ui/versions.js";

export default defineCommand({
  args: "[...source-target-or-item]",
  offers: ["installed"],
  flags: {
    ...tagFlag("Switch to this profile ('default' is the root), moving no pin"),
    ref: { value: "ref", description: "Follow this branch, git tag, commit or version range" },
    latest: { description: "Go to the latest version, across majors, and edit the manifest" },
    check: { description: "Change nothing; show versions, and exit 5 if an installed byte would change" },
    ...ALLOW_RUN,
    ...ONLY_PRIVATE,
    ...USER_LEVEL,
    ...RECURSIVE,
    ...INSTALL_FLAGS,
  },
  examples: ["update", "update --tag review", "update platform --ref '^2.0.0'", "update --check", "update --latest"],
  async run({ args, flags, session, canAsk }) {
    const options = { ...flags, ...session, only: args };
    if (flags.recursive) {
      const { updateAll } = await import("../../core/ops/fleet/update.js");
      const { confirmUpdates, fleetChangesOutcome } = await import("../fleet/changes.js");
      return fleetChangesOutcome(await updateAll({ ...options, confirm: canAsk ? confirmUpdates : undefined }), flags);
    }
    const confirm = canAsk ? confirmation("Apply this update?", true) : undefined;
    const result = await update({ ...options, confirm, approve: confirm && confirmHeldItem });
    const done =
      flags.tag && `Switched to the profile \`${flags.tag}\`, changing ${count(result.changes.length, "file")}`;
    if (!flags.check) return changesOutcome(result, { dryRun: flags.dryRun, done });
    return { data: result, ok: isCurrent(result), text: () => versionLines(result) };
  },
});
