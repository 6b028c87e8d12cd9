import { quoteAll } from "../../core/base/words.js";
import { diff } from "../../core/ops/diff.js";
import type { FileDiff } from "../../schema/generated/output/diff.js";
import { defineCommand } from "../command.js";
import { OFFLINE, tagFlag, USER_LEVEL } from "../flags.js";
import { findingLines } from "../ui/findings.js";
import { paintPatch } from "../ui/patch.js";
import { withScope } from "../ui/scope.js";

/** `git apply` and `patch` skip a line of text before a patch. */
const diffText = (file: FileDiff): string =>
  `${file.scope === "private" ? `${withScope(file.path, file)}\n` : ""}${paintPatch(file.patch)}`;

export default defineCommand({
  args: "[...path-or-item]",
  offers: ["files-or-items"],
  flags: {
    remote: { description: "Show what `update` would change" },
    ...tagFlag("Show what switching to this profile would change"),
    ...USER_LEVEL,
    ...OFFLINE,
  },
  examples: ["diff", "diff skill:pdf", "diff --remote", "diff --tag review src/api"],
  async run({ args, flags, session }) {
    const result = await diff({ ...flags, ...session, paths: args });
    const { diffs } = result;
    const held = new Set(diffs.flatMap(({ item, needsApproval }) => (needsApproval && item) || []));
    return {
      data: result,
      text: () => diffs.map(diffText).join("\n") || "No differences",
      notes: () => [
        ...findingLines(result.findings ?? []),
        ...(held.size > 0 ? [`A person must approve ${quoteAll(held)} first, with \`--allow-run\``] : []),
      ],
    };
  },
});
