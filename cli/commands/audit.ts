import { audit } from "../../core/ops/audit.js";
import { defineCommand } from "../command.js";
import { FORMAT_FLAG, formatFindings, parseFormat } from "../ui/formats.js";
import { auditSummary } from "../ui/summaries.js";
import type { Lines } from "../ui/terminal.js";

export default defineCommand({
  flags: {
    policy: { value: "file|source", offers: "files", description: "Also apply the policy of this .yml file or source" },
    sbom: { description: "Print the lock as CycloneDX, and the findings on stderr" },
    strict: { description: "Fail on warnings too" },
    ...FORMAT_FLAG,
  },
  examples: ["audit", "audit --policy acme/policy --format sarif", "audit --sbom > contexts.cdx.json"],
  async run({ flags, session }) {
    const format = parseFormat(flags);
    const result = await audit({ ...flags, ...session });
    const report = (): Lines =>
      formatFindings(format, { ...result, command: "audit", closing: [auditSummary(result)] });
    if (!result.sbom) return { data: result, ok: result.passed, text: report };
    return { data: result, ok: result.passed, text: () => JSON.stringify(result.sbom, undefined, 2), notes: report };
  },
});
