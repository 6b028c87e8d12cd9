/** A check never throws: what stops it is its finding, and the other checks go on. */
import type { Check } from "../../schema/generated/output/doctor.js";
import type { Finding } from "../../schema/generated/output.js";
import { describeProblem, toContextsError } from "../base/error.js";

export interface CheckOutcome {
  readonly summary: string;
  readonly findings?: readonly Finding[];
  readonly isSkipped?: boolean;
}

export interface CompletedCheck<T> {
  readonly check: Check;
  /** Absent if the check was stopped. */
  readonly outcome?: T;
}

export function skippedCheck(summary: string): CheckOutcome {
  return { summary, isSkipped: true };
}

export function findingsOfError(thrown: unknown, severity: Finding["severity"]): Finding[] {
  const { code, message, hint, problems } = toContextsError(thrown);
  if (problems.length === 0) return [{ code, severity, message, hint }];
  return problems.map((problem) => ({
    code,
    severity,
    path: problem.file,
    line: problem.line,
    message: problem.line ? problem.message : describeProblem(problem),
    hint: problem.hint ?? hint ?? `correct \`${problem.file}\``,
  }));
}

function toCheck(name: string, { summary, findings = [], isSkipped }: CheckOutcome): Check {
  const worst = (["error", "warning"] as const).find((level) => findings.some(({ severity }) => severity === level));
  return { name, state: worst ?? (isSkipped ? "skipped" : "ok"), summary, findings: [...findings] };
}

/** `ifStopped` is the summary for when `look` throws. */
export async function runCheck<T extends CheckOutcome>(
  name: string,
  look: () => T | Promise<T>,
  ifStopped = "cannot be checked",
): Promise<CompletedCheck<T>> {
  try {
    const outcome = await look();
    return { check: toCheck(name, outcome), outcome };
  } catch (thrown) {
    return { check: toCheck(name, { summary: ifStopped, findings: findingsOfError(thrown, "error") }) };
  }
}

export function finding(severity: Finding["severity"], code: string, message: string, hint?: string): Finding {
  return { code, severity, message, hint };
}
