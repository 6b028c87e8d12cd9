import { array, int, string } from "zod";
import { contextMarkdown } from "../../../core/contracts/context/markdown.js";
import { DEFAULT_TOKEN_BUDGET } from "../../../core/contracts/context/selection.js";
import { context } from "../../../core/ops/context.js";
import { findingLines } from "../../ui/findings.js";
import { defineTool, withProjectRoot } from "../tool.js";

export default defineTool({
  title: "Context for paths",
  description:
    "The instructions that apply to some files or folders: the nodes that govern them, their ancestors and related " +
    "nodes, in full, then an index of what was left out. Call it before working in a part of the project.",
  input: {
    paths: array(string().min(1))
      .optional()
      .describe("Files or folders, absolute or from the project's root; they need not exist. Default: where you began"),
    query: string().optional().describe("A few words on the task, to add the nodes that match best"),
    budget: int()
      .min(0)
      .optional()
      .describe(`Tokens to spend (default ${DEFAULT_TOKEN_BUDGET}). Governing nodes come even if they cost more`),
    tag: string().min(1).optional().describe("A task profile such as `review`. The checkout is not switched"),
  },
  async run({ paths = [], ...input }, { session, indexed }) {
    if (input.query !== undefined) await indexed;
    const options = { ...session, ...input, paths: withProjectRoot(session, paths) };
    const { nodes, omitted, skills, findings } = await context(options);
    return [contextMarkdown(nodes, omitted, skills) || "No context applies there", findingLines(findings)];
  },
});
