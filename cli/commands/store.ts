import { storePath, storePrune, storeVerify } from "../../core/ops/store.js";
import { type CommandFamily, defineSubcommand } from "../command.js";
import { WRITE_FLAGS } from "../flags.js";
import { confirmPruning, describePruned, verifiedOutcome } from "../ui/store.js";

const path = defineSubcommand({
  summary: "Print the store's folder",
  flags: {},
  examples: ["store path"],
  run: async () => ({ data: { path: storePath() }, text: storePath }),
});

const verify = defineSubcommand({
  summary: "Check every entry for damage",
  flags: {},
  examples: ["store verify"],
  run: async () => verifiedOutcome(await storeVerify()),
});

const prune = defineSubcommand({
  summary: "Remove what is unused or damaged",
  flags: {
    all: { description: "Prune every commit, this project's too" },
    olderThan: { value: "days", description: "Prune commits unused for this long (default: 30)" },
    ...WRITE_FLAGS,
  },
  examples: ["store prune --dry-run", "store prune --all -y"],
  async run({ flags, session, canAsk }) {
    const olderThan = flags.olderThan === undefined ? undefined : Number(flags.olderThan);
    const result = await storePrune({ ...flags, ...session, olderThan, confirm: canAsk ? confirmPruning : undefined });
    return { data: result, text: () => describePruned(result, flags.dryRun) };
  },
});

export default { subcommands: { path, verify, prune } } satisfies CommandFamily;
