import { readFileSync } from "node:fs";
import { hook } from "../../core/ops/hook.js";
import { VENDORS } from "../../core/tools/registry.js";
import { defineCommand } from "../command.js";
import { agentFlag } from "../flags.js";
import { actingAgent, oneOf } from "../values.js";

const EVENTS = ["session-start", "pre-tool-use"] as const;

export default defineCommand({
  args: "<event>",
  offers: [EVENTS],
  flags: {
    ...agentFlag("Apply the contracts of these agents"),
    vendor: {
      value: "name",
      offers: VENDORS,
      description: "Whose hook this is: claude (the default), codex, gemini or cursor",
    },
  },
  examples: ["hook session-start < event.json", "hook pre-tool-use --agent payments-team < event.json"],
  async run({ args: [event = ""], flags, session }) {
    const result = await hook({
      cwd: session.cwd,
      event: oneOf("hook <event>", event, EVENTS),
      input: () => (session.interactive ? "" : readFileSync(0, "utf8")),
      agent: actingAgent(flags.agent),
      vendor: flags.vendor === undefined ? undefined : oneOf("--vendor", flags.vendor, VENDORS),
    });
    return { data: result, text: () => (result.output ? JSON.stringify(result.output) : "") };
  },
});
