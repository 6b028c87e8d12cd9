import { int, string } from "zod";
import { indexLines, MAX_INDEX_LINES } from "../../../core/contracts/context/markdown.js";
import { DEFAULT_MATCHES, search } from "../../../core/ops/search.js";
import { defineTool } from "../tool.js";

export default defineTool({
  title: "Search the nodes",
  description:
    "Full-text search of the team's conventions and decisions (not of the code). Lists the best nodes first, each " +
    "with its title, path, description and size. Open one with read_node.",
  input: {
    query: string().trim().min(1).describe("Keywords, such as `refund policy`"),
    limit: int().min(1).max(MAX_INDEX_LINES).optional().describe(`The most nodes to list (default ${DEFAULT_MATCHES})`),
  },
  async run(input, { session, indexed }) {
    await indexed;
    const { matches, omitted } = await search({ ...session, ...input });
    const more = omitted > 0 ? [`- ${omitted} more left out: raise \`limit\`, or use other words`] : [];
    return [[...indexLines(matches), ...more].join("\n") || "No node matches. Try other words."];
  },
});
