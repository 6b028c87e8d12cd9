import { tree } from "../../core/ops/tree.js";
import { defineCommand } from "../command.js";
import { OFFLINE, ownerFlag } from "../flags.js";
import { findingLines } from "../ui/findings.js";
import { drawMermaid, drawTree } from "../ui/tree.js";
import { oneOf } from "../values.js";

const FORMATS = ["text", "mermaid"] as const;

export default defineCommand({
  flags: {
    ...ownerFlag("Only these owners' nodes"),
    format: { value: "name", offers: FORMATS, description: "text (the default) or mermaid" },
    ...OFFLINE,
  },
  examples: ["tree", "tree --owner payments-team", "tree --format mermaid"],
  async run({ flags, session }) {
    const draw = oneOf("--format", flags.format ?? "text", FORMATS) === "mermaid" ? drawMermaid : drawTree;
    const result = await tree({ ...session, owners: flags.owner });
    return {
      data: result,
      text: () => (result.nodes.length === 0 && flags.owner ? "" : draw(result.nodes)),
      notes: () => findingLines(result.findings),
    };
  },
});
