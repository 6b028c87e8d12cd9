import { string } from "zod";
import { contextMarkdown } from "../../../core/contracts/context/markdown.js";
import { readNode } from "../../../core/ops/read-node.js";
import { defineTool } from "../tool.js";

export default defineTool({
  title: "Read a node",
  description:
    "The pinned text of one node, with its owners and an index of its children and related nodes. " +
    "It opens nodes only, never other files.",
  input: {
    path: string()
      .min(1)
      .describe(
        "A link to the node from your instructions or another tool, or its path or folder in the tree, such as " +
          "`payments/refunds.md` or `payments`. `.` is the root",
      ),
  },
  async run({ path }, { session }) {
    const { node, related } = await readNode({ ...session, path });
    return [contextMarkdown([node], related)];
  },
});
