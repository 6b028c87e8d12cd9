import { DEFAULT_LINK_NAMES } from "../../core/base/agent-files.js";
import { ContextsError } from "../../core/base/error.js";
import { add } from "../../core/ops/add.js";
import { defineCommand } from "../command.js";
import { INSTALL_FLAGS, RECURSIVE, tagFlag } from "../flags.js";
import { changesOutcome } from "../ui/changes.js";
import { askForChoices } from "../ui/prompts.js";
import { whatToCommit } from "../ui/what-to-commit.js";

function parseRemap(pair: string): [string, string] {
  const [, from, to] = /^([^=]+)=(.+)$/.exec(pair) ?? [];
  if (from && to) return [from, to];
  throw new ContextsError("usage", `\`--remap ${pair}\` is not a pair of folders`, {
    hint: "write `--remap theirs=yours`",
  });
}

export default defineCommand({
  args: "<source>",
  offers: ["folders"],
  flags: {
    target: { value: "folders...", offers: "folders", description: "Install only these mappings ('*' is all)" },
    linkAs: {
      value: "names...",
      offers: DEFAULT_LINK_NAMES,
      description: "File names to install (default: AGENTS.md CLAUDE.md GEMINI.md)",
    },
    ...tagFlag("Use this profile"),
    name: { value: "name", description: "Call the source this in the manifest" },
    path: { value: "folder", description: "Use this folder of the source" },
    remap: { value: "theirs=yours...", description: "Install a mapping in another folder" },
    copy: { description: "Write real files in place of links" },
    private: { description: "Keep everything out of git" },
    includeDrifted: { description: "Make mapped folders that are absent" },
    ...RECURSIVE,
    ...INSTALL_FLAGS,
  },
  examples: ["add acme/contexts", "add 'acme/contexts#^1.2.0' --target . src/api", "add ../contexts --copy"],
  async run({ args: [source = ""], flags, session, canAsk }) {
    const remap = Object.fromEntries(flags.remap?.map(parseRemap) ?? []);
    const options = { ...flags, ...session, source, targets: flags.target, remap };
    if (flags.recursive) {
      const { addAll } = await import("../../core/ops/fleet/add.js");
      return (await import("../fleet/changes.js")).fleetChangesOutcome(await addAll(options), flags);
    }
    const result = await add({ ...options, choose: canAsk ? askForChoices : undefined });
    return changesOutcome(result, { dryRun: flags.dryRun, listSkipped: true, done: whatToCommit(result) });
  },
});
