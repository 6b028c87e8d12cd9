import { doctor } from "../../core/ops/doctor.js";
import { defineCommand } from "../command.js";
import { OFFLINE, WRITE_FLAGS } from "../flags.js";
import { confirmRepair, doctorCheckLines, fixLines } from "../ui/doctor.js";

export default defineCommand({
  flags: { fix: { description: "Undo the copies that stand in for links" }, ...OFFLINE, ...WRITE_FLAGS },
  examples: ["doctor", "doctor --offline", "doctor --fix --dry-run"],
  async run({ flags, session, canAsk }) {
    const result = await doctor({ ...flags, ...session, confirm: canAsk ? confirmRepair : undefined });
    const { checks, fix } = result;
    return {
      data: result,
      ok: checks.every(({ state }) => state !== "error"),
      text: () => [...doctorCheckLines(checks), ...(fix ? ["", ...fixLines(fix, flags.dryRun)] : [])],
    };
  },
});
