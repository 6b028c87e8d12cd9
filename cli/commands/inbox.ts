import { inboxPause, inboxResume, inboxStatus } from "../../core/ops/inbox/status.js";
import { type CommandFamily, defineSubcommand } from "../command.js";
import { WRITE_FLAGS } from "../flags.js";
import { interruptSignal } from "../interrupt.js";
import { inboxRunOutcome, inboxStatusLines } from "../ui/inbox.js";
import { wholeNumber } from "../values.js";

const run = defineSubcommand({
  summary: "Watch GitHub, and give requests to an agent",
  flags: {
    once: { description: "Poll once, do what is due, and end" },
    webhookPort: { value: "number", description: "Also take webhooks, signed with CONTEXTS_WEBHOOK_SECRET" },
    webhookHost: { value: "address", description: "Where to take them (default: 127.0.0.1)" },
    ...WRITE_FLAGS,
    dryRun: { description: "Run agents once, and show what would be posted" },
  },
  examples: ["inbox run --dry-run", "inbox run", "inbox run --webhook-port 4518"],
  async run({ flags, session }) {
    const { inboxRun } = await import("../../core/ops/inbox/run.js");
    const webhookPort = wholeNumber("--webhook-port", flags.webhookPort);
    return inboxRunOutcome(await inboxRun({ ...flags, ...session, webhookPort, signal: interruptSignal() }), flags);
  },
});

const status = defineSubcommand({
  summary: "List the items, and what needs a person",
  flags: {},
  examples: ["inbox", "inbox status --json"],
  async run({ session }) {
    const result = await inboxStatus(session);
    return { data: result, text: () => inboxStatusLines(result) };
  },
});

const pause = defineSubcommand({
  summary: "Start and post nothing more, until `resume`",
  flags: WRITE_FLAGS,
  examples: ["inbox pause"],
  async run({ flags, session }) {
    const data = await inboxPause({ ...flags, ...session });
    const done = "Paused; go on with `contexts inbox resume`";
    return { data, text: () => (flags.dryRun ? "Would pause the inbox" : done) };
  },
});

const resume = defineSubcommand({
  summary: "Go on after a `pause`",
  flags: WRITE_FLAGS,
  examples: ["inbox resume"],
  async run({ flags, session }) {
    const data = await inboxResume({ ...flags, ...session });
    const done = data.live ? "Resumed" : "Resumed; start it with `contexts inbox run`";
    return { data, text: () => (flags.dryRun ? "Would resume the inbox" : done) };
  },
});

export default { subcommands: { run, status, pause, resume }, defaultSubcommand: "status" } satisfies CommandFamily;
