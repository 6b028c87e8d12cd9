import { reviewMarkdown } from "../../core/authoring/review/markdown.js";
import { ContextsError } from "../../core/base/error.js";
import { review } from "../../core/ops/review.js";
import { defineCommand } from "../command.js";

export default defineCommand({
  flags: { base: { value: "ref", description: "The branch that the change is meant for" } },
  examples: ["review --base origin/main", "review --base main --json"],
  async run({ flags: { base }, session }) {
    if (!base) {
      throw new ContextsError("usage", "`review` needs a base to compare with", {
        hint: "name the branch that the change is meant for, as in `contexts review --base origin/main`",
      });
    }
    const result = await review({ ...session, base });
    return { data: result, ok: result.passed, text: () => reviewMarkdown(result) };
  },
});
