import { count } from "../../core/base/words.js";
import type { Fix, VerifyResult } from "../../schema/generated/output/verify.js";
import type { CommandOutcome } from "../command.js";
import { type FindingsFormat, formatFindings } from "./formats.js";
import { confirmWith } from "./prompts.js";
import { verifySummary } from "./summaries.js";
import type { Lines } from "./terminal.js";

function fixLines(verb: string, fixes: readonly Fix[]): string[] {
  return fixes.map(({ path, line, from, to }) =>
    `${verb} ${path}:${line}: \`${from}\` -> \`${to}\``.replaceAll(/\s*\n\s*/g, " "),
  );
}

export function confirmFixes(fixes: readonly Fix[]): Promise<boolean> {
  return confirmWith(fixLines("Fix", fixes), `Make ${count(fixes.length, "repair")}?`);
}

export function verifyText(result: VerifyResult, format: FindingsFormat, dryRun: boolean | undefined): Lines {
  const { fixes, applied } = result;
  const repairs = applied || dryRun ? fixLines(applied ? "Fixed" : "Would fix", fixes) : [];
  return formatFindings(format, { ...result, command: "verify", closing: [...repairs, verifySummary(result)] });
}

function driftSummary({ findings, nodes }: VerifyResult): string {
  const drifts = findings.filter(({ severity, kind }) => severity === "error" && kind);
  const forPeople = drifts.filter(({ needsPerson }) => needsPerson).length;
  const found = drifts.length > 0 ? `Found ${count(drifts.length, "drift")}` : "Found no drift";
  const caveat = findings.some(({ code }) => code === "unchecked") ? ", but could not check everything" : "";
  return `${found} in ${count(nodes, "node")}${forPeople > 0 ? `, ${forPeople} for a person to decide` : ""}${caveat}`;
}

export function driftOutcome(result: VerifyResult, format: FindingsFormat): CommandOutcome {
  const findings = result.findings.map(({ kind, needsPerson, message, ...finding }) => ({
    ...finding,
    message: kind ? `${kind}${needsPerson ? " (needs a person)" : ""}: ${message}` : message,
  }));
  const output = { command: "verify --drift", root: result.root, findings, closing: [driftSummary(result)] };
  return { data: result, ok: result.passed, text: () => formatFindings(format, output) };
}
