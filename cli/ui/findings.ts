import { describeProblem } from "../../core/base/error.js";
import type { Finding } from "../../schema/generated/output.js";
import { hintLines } from "./errors.js";
import { withScope } from "./scope.js";
import { paint } from "./terminal.js";

const STYLES = { error: "red", warning: "yellow", note: "dim" } as const;

/** A hint that several findings in a row share is shown once, after the last. */
export function findingLines(findings: readonly Finding[]): string[] {
  return findings.flatMap(({ severity, path, line, message, hint, scope }, index) => [
    `${withScope(paint(STYLES[severity], severity), { scope })}: ${path && line ? describeProblem({ file: path, line, message }) : message}`,
    ...hintLines(hint === findings[index + 1]?.hint ? undefined : hint),
  ]);
}
