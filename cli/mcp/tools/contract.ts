import { boolean, string } from "zod";
import { contractMarkdown } from "../../../core/contracts/derive/markdown.js";
import { contract } from "../../../core/ops/contract.js";
import { agentTable } from "../../ui/agents.js";
import { findingLines } from "../../ui/findings.js";
import { defineTool } from "../tool.js";

export default defineTool({
  title: "An agent's contract",
  description:
    "What an agent must read, may write and must prove before it is done. Call it at the start of a task. " +
    "With no agent named or configured, it lists the agents.",
  input: {
    agent: string().min(1).optional().describe("One name, or several with commas. Default: the agent that you run as"),
    with_text: boolean().optional().describe("Also give the text of what must be read, not only its paths"),
  },
  async run(input, { session, agent }) {
    const result = await contract({ ...session, agent: input.agent ?? agent });
    const summary = result.contract ? contractMarkdown(result.contract) : agentTable(result.agents ?? []);
    return [(input.with_text && result.prompt) || summary, findingLines(result.findings)];
  },
});
