import { count, quoteAll } from "../../core/base/words.js";
import type { InstalledRoster } from "../../schema/generated/output/init.js";
import type { Finding } from "../../schema/generated/output.js";
import type { CommandOutcome } from "../command.js";
import { changesOutcome } from "./changes.js";

/** What `init --template` and `import` say of the agents that they set up. */
export function rosterOutcome(
  result: { readonly findings: Finding[] },
  { tree, agents, installed }: InstalledRoster,
  dryRun: boolean | undefined,
): CommandOutcome {
  const ready = agents.filter(({ requires }) => requires.length === 0).map(({ id }) => id);
  const done = [
    `Set up ${count(agents.length, "agent")}, with their nodes in \`${tree}\`. Ready to start: ${quoteAll(ready)}`,
    `Commit everything, then run \`contexts task start ${ready[0]} "what to do"\``,
  ].join("\n");
  return { ...changesOutcome({ ...installed, findings: result.findings }, { dryRun, done }), data: result };
}
