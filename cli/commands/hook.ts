import { readFileSync } from "node:fs";
import { hook } from "../../core/ops/hook.js";
import { VENDORS } from "../../core/tools/registry.js";
import { HOOK_ROLES } from "../../core/tools/tool.js";
import { defineCommand } from "../command.js";
import { agentFlag } from "../flags.js";
import { actingAgent, oneOf } from "../values.js";

export default defineCommand({
  args: "<event>",
  offers: [HOOK_ROLES],
  flags: {
    ...agentFlag("Apply the contracts of these agents"),
    vendor: {
      value: "name",
      offers: VENDORS,
      description: "Whose hook this is: claude (the default), codex, gemini, cursor, copilot or opencode",
    },
  },
  examples: ["hook session-start < event.json", "hook pre-tool-use --agent payments-team < event.json"],
  async run({ args: [event = ""], flags, session }) {
    const result = await hook({
      cwd: session.cwd,
      event: oneOf("hook <event>", event, HOOK_ROLES),
      input: () => (session.interactive ? "" : readFileSync(0, "utf8")),
      agent: actingAgent(flags.agent),
      vendor: flags.vendor === undefined ? undefined : oneOf("--vendor", flags.vendor, VENDORS),
    });
    return { data: result, text: () => (result.output ? JSON.stringify(result.output) : "") };
  },
});
