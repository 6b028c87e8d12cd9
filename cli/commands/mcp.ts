import { defineCommand } from "../command.js";
import { agentFlag, OFFLINE } from "../flags.js";
import { serveMcp } from "../mcp/server.js";
import { actingAgent } from "../values.js";

export default defineCommand({
  flags: {
    ...agentFlag("The agents of calls that name none"),
    ...OFFLINE,
  },
  examples: ["mcp", "mcp --agent payments-team"],
  async run({ flags, session }) {
    const agent = actingAgent(flags.agent);
    // The standard streams carry the protocol, so git must not prompt even where they are a terminal.
    await serveMcp({ ...session, interactive: false }, agent);
    return { data: {}, text: () => "" };
  },
});
