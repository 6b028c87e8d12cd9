import { quoteAll } from "../../core/base/words.js";
import { diff } from "../../core/ops/diff.js";
import { defineCommand } from "../command.js";
import { OFFLINE, tagFlag } from "../flags.js";
import { paintPatch } from "../ui/patch.js";

export default defineCommand({
  args: "[...path-or-item]",
  offers: ["files-or-items"],
  flags: {
    remote: { description: "Show what `update` would change" },
    ...tagFlag("Show what switching to this profile would change"),
    ...OFFLINE,
  },
  examples: ["diff", "diff skill:pdf", "diff --remote", "diff --tag review src/api"],
  async run({ args, flags, session }) {
    const result = await diff({ ...flags, ...session, paths: args });
    const { diffs } = result;
    const held = new Set(diffs.flatMap(({ item, needsApproval }) => (needsApproval && item) || []));
    return {
      data: result,
      text: () => diffs.map(({ patch }) => paintPatch(patch)).join("\n") || "No differences",
      notes: () => (held.size > 0 ? `A person must approve ${quoteAll(held)} first, with \`--allow-run\`` : ""),
    };
  },
});
