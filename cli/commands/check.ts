import { ContextsError } from "../../core/base/error.js";
import { check } from "../../core/ops/check.js";
import { defineCommand } from "../command.js";
import { agentFlag, OFFLINE } from "../flags.js";
import { checkResultLines } from "../ui/check.js";
import { actingAgent } from "../values.js";

export default defineCommand({
  flags: {
    ...agentFlag("Whose contracts to check against"),
    base: { value: "ref", description: "Where the work began (default: the default branch)" },
    staged: { description: "Check only what is staged, as a pre-commit hook does" },
    ...OFFLINE,
  },
  examples: ["check --agent alice", "check --agent alice bob --base origin/release", "check --agent alice --staged"],
  async run({ flags, session }) {
    const agent = actingAgent(flags.agent);
    if (!agent) {
      throw new ContextsError("usage", "`check` needs an agent", {
        hint: "name one with `--agent` or `CONTEXTS_AGENT`; `contexts contract` lists them",
      });
    }
    const result = await check({ ...flags, ...session, agent, index: process.env.GIT_INDEX_FILE });
    return { data: result, ok: result.passed, text: () => checkResultLines(result) };
  },
});
