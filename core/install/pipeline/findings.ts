/** Findings that more than one command reports. */
import type { Finding } from "../../../schema/generated/output.js";
import { hasManifest, LOCK_NAME, type Lock, RENDERED_NAME } from "../../formats/lock/lock.js";
import { createRuleFinder } from "../../sources/git/ignored.js";
import { CACHE, HOME } from "../disk/layout.js";
import type { Project } from "../disk/project.js";

export function hasErrors(findings: readonly Finding[]): boolean {
  return findings.some(({ severity }) => severity === "error");
}

/** Whether a gate lets these findings through. Under `strict`, warnings stop it too. */
export function passes(findings: readonly Finding[], { strict }: { readonly strict?: boolean }): boolean {
  return !hasErrors(findings) && !(strict && findings.some(({ severity }) => severity === "warning"));
}

export function absentCacheFinding(source: string): Finding {
  return {
    code: "cache-absent",
    severity: "note",
    path: `${CACHE}/${source}`,
    message: `the cache of \`${source}\` is not installed, so agents cannot follow links beyond the first`,
    hint: "fetch it with `contexts install`",
  };
}

/** Ignore rules that keep what must be committed out of every other clone. */
export async function hiddenFindings(
  { checkout }: Project,
  lock: Lock,
  severity: Finding["severity"],
): Promise<Finding[]> {
  if (!checkout || lock.settings.commit === "none") return [];
  const findings: Finding[] = [];
  const findRule = createRuleFinder(checkout);
  for (const hidden of hasManifest(lock)
    ? [LOCK_NAME, `${HOME}/`, ...(lock.imported ? [] : [RENDERED_NAME])]
    : [LOCK_NAME]) {
    const rule = await findRule(hidden);
    if (!rule) continue;
    const message = `\`${rule.pattern}\` hides \`${hidden}\` from git, so other clones get no context`;
    findings.push({
      code: "ignored",
      severity,
      path: rule.file,
      line: rule.line,
      message,
      hint: `remove that line, or add \`!/${hidden}\` after it`,
    });
  }
  return findings;
}
