import { type Side, stacksOf } from "../../core/authoring/init/stacks.js";
import { init } from "../../core/ops/init.js";
import { defineCommand, type Flag } from "../command.js";
import { OFFLINE, ownerFlag, WRITE_FLAGS } from "../flags.js";
import { initLines } from "../ui/new-tree.js";
import { askForStack } from "../ui/prompts.js";

function stackFlag(side: Side, examples: string): Flag & { value: "stack" } {
  const offers = stacksOf(side).map(({ id }) => id);
  return { value: "stack", offers, description: `The template's ${side}, such as ${examples}` };
}

export default defineCommand({
  args: "[folder]",
  offers: ["folders"],
  flags: {
    ...ownerFlag("The root's owners (default: from git's settings)"),
    install: { value: "spec", description: "The git or tarball URL from which the workflow installs contexts" },
    template: { value: "name", offers: ["fullstack"], description: "Write and install a roster of agents: fullstack" },
    client: stackFlag("client", "next or vite-react"),
    backend: stackFlag("backend", "express or django"),
    repo: { value: "folder", offers: "folders", description: "Register this repo under `repositories`" },
    role: { value: "role", description: "Its role: application, service, library, metaspecs or specs-provider" },
    hints: { value: "words...", description: "The words by which a spec names it" },
    test: { value: "command", description: "The command that runs its tests" },
    ...OFFLINE,
    ...WRITE_FLAGS,
  },
  examples: [
    "init --owner alice acme/platform",
    "init context --install github:acme/contexts-cli#v0.1.0",
    "init --template fullstack --client next --backend fastapi",
    "init --repo ../api --role service --hints orders billing --test 'npm test'",
  ],
  async run({ args: [folder], flags, session, canAsk }) {
    const chooseStack = canAsk ? askForStack : undefined;
    const result = await init({ ...flags, ...session, folder, owners: flags.owner, chooseStack });
    if (result.roster) return (await import("../ui/roster.js")).rosterOutcome(result, result.roster, flags.dryRun);
    return { data: result, text: () => initLines(result) };
  },
});
