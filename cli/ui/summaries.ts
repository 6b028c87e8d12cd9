/** The lines that end `verify` and `audit`. */
import { count } from "../../core/base/words.js";
import type { AuditResult } from "../../schema/generated/output/audit.js";
import type { VerifyResult } from "../../schema/generated/output/verify.js";
import type { Finding } from "../../schema/generated/output.js";

/** As in `2 nodes and 1 mapping`, without the nouns of which there are none. */
function counted(amounts: Readonly<Record<string, number>>): string {
  return Object.entries(amounts)
    .flatMap(([noun, amount]) => (amount > 0 ? count(amount, noun) : []))
    .join(" and ");
}

function summaryLine(verb: string, checked: string, passed: boolean, findings: readonly Finding[]): string {
  const having = (wanted: Finding["severity"]): number => findings.filter(({ severity }) => severity === wanted).length;
  const problems = counted({ error: having("error"), warning: having("warning") });
  return passed ? `${verb} ${checked}${problems && `, with ${problems}`}` : `Found ${problems} in ${checked}`;
}

export function auditSummary({ passed, files, sources, findings }: AuditResult): string {
  const checked = count(files, "file") + (sources > 0 ? ` and ${count(sources, "source")}` : "");
  return summaryLine("Audited", checked, passed, findings);
}

export function verifySummary({ passed, nodes, mappings, items = 0, texts = 0, findings }: VerifyResult): string {
  return summaryLine(
    "Verified",
    counted({ node: nodes, mapping: mappings, item: items, text: texts }) || "the manifest",
    passed,
    findings,
  );
}
