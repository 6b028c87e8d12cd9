import { contextMarkdown } from "../../core/contracts/context/markdown.js";
import { context } from "../../core/ops/context.js";
import { defineCommand } from "../command.js";
import { OFFLINE, tagFlag } from "../flags.js";
import { findingLines } from "../ui/findings.js";
import { wholeNumber } from "../values.js";

export default defineCommand({
  args: "[...paths]",
  offers: ["files"],
  flags: {
    query: { value: "text", description: "Also the nodes that match this best" },
    budget: { value: "tokens", description: "Stop adding links and matches here (default: 8000)" },
    changed: { value: "ref", description: "Take the paths from what changed since this ref" },
    ...tagFlag("Select as under this profile, without switching"),
    ...OFFLINE,
  },
  examples: ["context src/api/orders.ts", "context --query 'refund policy' --budget 4000", "context --changed main"],
  async run({ args, flags, session }) {
    const result = await context({ ...flags, ...session, paths: args, budget: wholeNumber("--budget", flags.budget) });
    const { nodes, omitted, skills, findings } = result;
    const isEmpty = nodes.length + omitted.length === 0;
    return {
      data: result,
      text: () => contextMarkdown(nodes, omitted, skills),
      notes: () => [...findingLines(findings), ...(isEmpty ? ["No context applies there"] : [])],
    };
  },
});
