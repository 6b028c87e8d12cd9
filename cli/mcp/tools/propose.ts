import { array, string } from "zod";
import { ContextsError } from "../../../core/base/error.js";
import { findingLines } from "../../ui/findings.js";
import { outcomeLines } from "../../ui/proposals.js";
import { defineTool, withProjectRoot } from "../tool.js";

export default defineTool({
  title: "Propose a change to the context",
  description:
    "Turns a correction of the team's context into a verified patch for its owners. Give a node and its text, or " +
    "give neither after editing installed text in a file such as AGENTS.md. It pushes nothing: tell the user of the patch.",
  writes: true,
  input: {
    node: string().min(1).optional().describe("A node to add or change, such as `payments/refunds.md`"),
    text: string()
      .min(1)
      .optional()
      .describe("Its whole markdown, with links as the tree has them. Without frontmatter, the node keeps its own"),
    paths: array(string().min(1)).optional().describe("Only the edits in these files or folders. Default: all"),
  },
  async run({ node, text, paths = [] }, { session }) {
    if ((node === undefined) !== (text === undefined)) {
      throw new ContextsError("usage", "`node` and `text` go together");
    }
    const { propose } = await import("../../../core/ops/propose.js");
    const result = await propose({ ...session, node, text, paths: withProjectRoot(session, paths), patch: true });
    const notes = findingLines(result.findings);
    if (result.proposals.length === 0) return ["Nothing to propose", notes];
    const next = node === undefined ? "The edit stays in place. The user can send it with `contexts propose`." : "";
    return [outcomeLines(result), ...result.proposals.map(({ patch }) => patch), next, notes];
  },
});
