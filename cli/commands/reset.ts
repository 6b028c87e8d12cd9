import { ContextsError } from "../../core/base/error.js";
import { reset } from "../../core/ops/reset.js";
import { defineCommand } from "../command.js";
import { INSTALL_FLAGS, ONLY_PRIVATE, USER_LEVEL, WRITE_FLAGS } from "../flags.js";
import { changesOutcome, confirmation } from "../ui/changes.js";

export default defineCommand({
  flags: {
    keep: { description: "Leave the installed text as plain files" },
    ...USER_LEVEL,
    ...ONLY_PRIVATE,
    force: INSTALL_FLAGS.force,
    ...WRITE_FLAGS,
  },
  examples: ["reset --dry-run", "reset -y", "reset --keep -y"],
  async run({ flags, session, canAsk }) {
    const what = flags.private ? "your private sources" : flags.global ? "your user-level sources" : "everything";
    if (!canAsk && !flags.yes && !flags.dryRun) {
      throw new ContextsError("usage", `\`reset\` uninstalls ${what}, and there is no terminal to ask in`, {
        hint: `confirm with \`contexts reset ${flags.private ? "--private " : ""}${flags.global ? "-g " : ""}-y\``,
      });
    }
    const confirm = canAsk ? confirmation(`Uninstall ${what}?`, false) : undefined;
    return changesOutcome(await reset({ ...flags, ...session, confirm }), { dryRun: flags.dryRun });
  },
});
