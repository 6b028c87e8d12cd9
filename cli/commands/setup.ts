import { SETUP_TOOLS } from "../../core/contracts/setup/request.js";
import { setup } from "../../core/ops/setup.js";
import { defineCommand } from "../command.js";
import { OFFLINE, WRITE_FLAGS } from "../flags.js";
import { changesOutcome } from "../ui/changes.js";
import { confirmSetup, setupLines } from "../ui/setup.js";
import { oneOf } from "../values.js";

export default defineCommand({
  args: "[...tools]",
  offers: [SETUP_TOOLS],
  flags: {
    remove: { description: "Take out what `setup` put in" },
    only: { value: "items...", description: "Install only these: kind or kind:name; '!' leaves out" },
    lang: { value: "language", description: "Have the skills answer in this language ('default' takes it out)" },
    force: { description: "Set edited subagents and skills aside" },
    ...OFFLINE,
    ...WRITE_FLAGS,
  },
  examples: [
    "setup",
    "setup claude copilot opencode git --dry-run",
    "setup --only hook mcp",
    "setup --lang Portuguese",
    "setup --remove",
  ],
  async run({ args, flags, session, canAsk }) {
    const tools = args.map((typed) => oneOf("setup <tool>", typed, SETUP_TOOLS));
    const result = await setup({ ...flags, ...session, tools, confirm: canAsk ? confirmSetup : undefined });
    const done = setupLines(result, flags.remove).join("\n");
    return changesOutcome(result, { dryRun: flags.dryRun, done });
  },
});
