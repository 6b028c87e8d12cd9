import type { AuditFinding } from "../../../schema/generated/output/audit.js";
import { ContextsError, lineAt } from "../../base/error.js";
import { compareText } from "../../base/paths.js";

export type FindingLocation = Pick<AuditFinding, "path" | "line">;

/** What `check` finds or, if it cannot finish, a finding that says why: a gate that cannot check fails. */
export async function orUnchecked(
  place: FindingLocation,
  what: string,
  check: () => Promise<AuditFinding[]>,
): Promise<AuditFinding[]> {
  try {
    return await check();
  } catch (error) {
    if (!(error instanceof ContextsError)) throw error;
    const message = `${what} could not be checked: ${error.message}`;
    return [{ code: "unchecked", severity: "error", ...place, message, hint: error.hint }];
  }
}

/** The line of a file at which a key is first written. */
export function locationOfKey(path: string, text: string, key: string | undefined): FindingLocation {
  const forms = [`${key}:`, `${JSON.stringify(key)}:`];
  for (const { 0: line, index } of key === undefined ? [] : text.matchAll(/[^\n]+/g)) {
    if (forms.some((form) => line.trimStart().startsWith(form))) return { path, line: lineAt(text, index) };
  }
  return { path, line: 1 };
}

export function byPathAndLine(a: FindingLocation, b: FindingLocation): number {
  return compareText(a.path, b.path) || a.line - b.line;
}
