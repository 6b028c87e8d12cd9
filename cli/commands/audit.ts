import { ContextsError } from "../../core/base/error.js";
import { audit } from "../../core/ops/audit.js";
import { defineCommand } from "../command.js";
import { FORMAT, formatFindings, parseFormat } from "../ui/formats.js";
import { auditSummary } from "../ui/summaries.js";

export default defineCommand({
  flags: {
    policy: { value: "file|source", offers: "files", description: "Also apply the policy of this .yml file or source" },
    sbom: { description: "Print the lock as CycloneDX, and the findings on stderr" },
    strict: { description: "Fail on warnings too" },
    ...FORMAT,
  },
  examples: ["audit", "audit --policy acme/policy --format sarif", "audit --sbom > contexts.cdx.json"],
  async run({ flags, session }) {
    const format = parseFormat(flags);
    if (flags.sbom && format !== "text") {
      throw new ContextsError("usage", `\`--sbom\` and \`--format ${format}\` both say what to print`, {
        hint: "keep one",
      });
    }
    const result = await audit({ ...flags, ...session });
    const report = (): string =>
      formatFindings(format, { ...result, command: "audit", closing: [auditSummary(result)] });
    if (!result.sbom) return { data: result, ok: result.passed, text: report };
    return { data: result, ok: result.passed, text: () => JSON.stringify(result.sbom, undefined, 2), notes: report };
  },
});
