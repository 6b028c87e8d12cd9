import { array, string } from "zod";
import { quoteAll } from "../../../core/base/words.js";
import { checkPaths, type PathVerdict } from "../../../core/ops/check-paths.js";
import { defineTool, withProjectRoot } from "../tool.js";

function verdictLine({ path, allowed, reason, owners, needsApproval, writers }: PathVerdict): string {
  const approval = needsApproval ? "; a person must approve the change" : "";
  if (!allowed) return `denied: \`${path}\` ${reason}${owners.length > 0 ? `; ask ${quoteAll(owners)}` : ""}`;
  return `allowed${writers ? ` only for ${quoteAll(writers)}` : ""}: \`${path}\` ${reason}${approval}`;
}

export default defineTool({
  title: "Check paths against the write boundary",
  description:
    "Whether an agent may create, change or delete each of some files, why, and whom to ask if not. Call it before " +
    "you write. With no agent named or configured, it says which agents may.",
  input: {
    paths: array(string().min(1)).min(1).describe("Files, absolute or from the project's root; they need not exist"),
    agent: string().min(1).optional().describe("One name, or several with commas. Default: the agent that you run as"),
  },
  async run(input, { session, agent }) {
    const paths = withProjectRoot(session, input.paths);
    const { verdicts } = await checkPaths({ ...session, paths, agent: input.agent ?? agent });
    return [verdicts.map(verdictLine)];
  },
});
