import { importInstructions } from "../../core/ops/import.js";
import { defineCommand } from "../command.js";
import { ownerFlag, WRITE_FLAGS } from "../flags.js";
import { findingLines } from "../ui/findings.js";
import { afterImportLines } from "../ui/new-tree.js";
import { rosterOutcome } from "../ui/roster.js";
import { savedLines } from "../ui/saved.js";

export default defineCommand({
  args: "[scope-policy.json]",
  offers: ["files"],
  flags: {
    to: { value: "folder", offers: "folders", description: "The folder of the new tree" },
    exclude: { value: "patterns...", offers: "files", description: "Leave these out, written as in .gitignore" },
    ...ownerFlag("The root's owners (default: from CODEOWNERS, else anyone)"),
    ...WRITE_FLAGS,
  },
  examples: [
    "import --to ../contexts",
    "import --to context --exclude examples --dry-run",
    "import .scaffold/scope-policy.json",
  ],
  async run({ args: [policy], flags: { to, exclude, owner, dryRun }, session }) {
    const result = await importInstructions({ ...session, to, policy, exclude, owners: owner, dryRun });
    if (result.roster) return rosterOutcome(result, result.roster, dryRun);
    const text = (): string[] => [
      ...savedLines(result),
      ...findingLines(result.findings),
      ...afterImportLines(result, to ?? result.to),
    ];
    return { data: result, text };
  },
});
