import { publish } from "../../core/ops/publish.js";
import { defineCommand } from "../command.js";
import { WRITE_FLAGS } from "../flags.js";
import { confirmRelease, releaseLines } from "../ui/release.js";
import { oneOf } from "../values.js";

const BUMPS = ["major", "minor", "patch"] as const;

export default defineCommand({
  args: "<major|minor|patch>",
  offers: [BUMPS],
  flags: WRITE_FLAGS,
  examples: ["publish minor", "publish patch --dry-run"],
  async run({ args: [word = ""], flags: { dryRun }, session, canAsk }) {
    const bump = oneOf("publish <part>", word, BUMPS);
    const result = await publish({ ...session, bump, dryRun, confirm: canAsk ? confirmRelease : undefined });
    return {
      data: result,
      ok: result.passed,
      text: () => releaseLines(result, canAsk, dryRun),
    };
  },
});
