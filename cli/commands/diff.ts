import { diff } from "../../core/ops/diff.js";
import { defineCommand } from "../command.js";
import { OFFLINE, tagFlag } from "../flags.js";
import { paintPatch } from "../ui/patch.js";

export default defineCommand({
  args: "[...paths]",
  offers: ["files"],
  flags: {
    remote: { description: "Show what `update` would change" },
    ...tagFlag("Show what switching to this profile would change"),
    ...OFFLINE,
  },
  examples: ["diff", "diff --remote", "diff --tag review src/api"],
  async run({ args, flags, session }) {
    const result = await diff({ ...flags, ...session, paths: args });
    const { diffs } = result;
    return { data: result, text: () => diffs.map(({ patch }) => paintPatch(patch)).join("\n") || "No differences" };
  },
});
