import { ContextsError } from "../../core/base/error.js";
import { verify } from "../../core/ops/verify.js";
import { defineCommand } from "../command.js";
import { OFFLINE, WRITE_FLAGS } from "../flags.js";
import { FORMAT_FLAG, parseFormat } from "../ui/formats.js";
import { confirmFixes, driftOutcome, verifyText } from "../ui/verify.js";

export default defineCommand({
  flags: {
    strict: { description: "Fail on warnings too" },
    fix: { description: "Follow renames, and repair old frontmatter dialects" },
    drift: { description: "In a project, hold the installed nodes against the code's history" },
    ...FORMAT_FLAG,
    ...OFFLINE,
    ...WRITE_FLAGS,
  },
  examples: ["verify", "verify --strict --format github", "verify --fix --dry-run", "verify --drift"],
  async run({ flags, session, canAsk }) {
    const format = parseFormat(flags);
    if (flags.drift && flags.fix) {
      throw new ContextsError("usage", "`--fix` cannot repair drift", { hint: "keep one flag" });
    }
    if (flags.drift) return driftOutcome(await (await import("../../core/ops/drift.js")).drift(session), format);
    const result = await verify({ ...flags, ...session, confirm: canAsk ? confirmFixes : undefined });
    return { data: result, ok: result.passed, text: () => verifyText(result, format, flags.dryRun) };
  },
});
