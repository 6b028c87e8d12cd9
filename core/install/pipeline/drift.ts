/** What the result of `status` means, for every command that shows it or fails on it. */
import type { State, StatusEntry, StatusResult } from "../../../schema/generated/output/status.js";
import type { Finding } from "../../../schema/generated/output.js";
import { joinPath } from "../../base/paths.js";
import { editHint } from "../disk/plan-changes.js";
import { hasErrors } from "./findings.js";

export const STATE_HINTS: Readonly<Record<Exclude<State, "ok">, string>> = {
  modified: editHint("install", "edits"),
  outdated: "run `contexts install`",
  broken: "run `contexts install`",
  missing: "run `contexts install`",
  drifted: "`contexts sync` follows a folder that was renamed, and drops one that is gone",
  stale: "run `contexts update`",
};

export function isClean({ entries, findings }: StatusResult): boolean {
  return entries.every(({ state }) => state === "ok") && !hasErrors(findings);
}

/** The state of each target that has drifted in some way. */
export function driftByTarget(entries: readonly StatusEntry[]): Map<string, State> {
  return new Map(entries.toReversed().flatMap(({ target, state }) => (state === "ok" ? [] : [[target, state]])));
}

/** One finding for each installed file that is not `ok`, with its state as the code. */
export function driftFindings({ entries, findings }: StatusResult): (Finding & { path: string; hint: string })[] {
  // If the manifest has changed, a finding already says how, and `install` would not help.
  const isExplained = findings.some(({ code }) => code === "outdated");
  return entries.flatMap(({ target, linkName, state }) => {
    if (state === "ok" || (state === "outdated" && isExplained)) return [];
    const path = joinPath(target, linkName);
    return { code: state, severity: "error", path, message: `this file is ${state}`, hint: STATE_HINTS[state] };
  });
}
